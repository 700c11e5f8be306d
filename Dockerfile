# Debian, because Temporal's worker is a native module that needs glibc.
FROM node:26-trixie AS build
WORKDIR /app
COPY . .
# Packing leaves exactly the files that an installed package has.
RUN npm run build \
  && npm pack --ignore-scripts \
  && tar --extract --file evertill-*.tgz \
  && npm prune --omit=dev --ignore-scripts \
  && mv node_modules package/

FROM node:26-trixie-slim
# The worker checks Temporal's TLS certificate against the system's roots, which the slim image lacks.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /app/package /app
RUN chmod +x /app/bin/evertill.js \
  && ln -s /app/bin/evertill.js /usr/local/bin/evertill \
  && install -d -o node -g node -m 700 /data
ENV NODE_ENV=production EVERTILL_SHOP=/shop EVERTILL_DATA=/data
USER node
WORKDIR /data
EXPOSE 4100
ENTRYPOINT ["evertill"]
CMD ["serve", "--host", "0.0.0.0"]
