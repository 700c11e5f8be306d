import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import axe from 'axe-core';
import { chromium, type Page } from 'playwright-core';
import which from 'which';

export const PHONE = { width: 375, height: 740 };
export const DESKTOP = { width: 1280, height: 800 };

/** The system's Chromium, or the one that CHROMIUM names. It resolves no host but this machine. */
export async function launchBrowser() {
  const name = process.env.CHROMIUM ?? 'chromium';
  const executablePath = await which(name, { nothrow: true });
  if (!executablePath)
    throw new Error(`The browser tests need ${name}. Install it, or set CHROMIUM to its path.`);
  const offline = '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost';
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic', offline] });
}

/**
 * What axe-core and a sideways scroll bar find wrong with a page, on a phone in the dark and a desktop in the light.
 * With SCREENSHOTS set to a folder, it also leaves a picture of each there.
 */
export async function accessibilityFaults(
  page: Page,
  name: string,
  screens = { phone: PHONE, desktop: DESKTOP },
) {
  const faults: string[] = [];
  await page.waitForLoadState();
  await page.evaluate(axe.source);
  for (const [viewport, colorScheme] of [
    [screens.phone, 'dark'],
    [screens.desktop, 'light'],
  ] as const) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate<axe.AxeResults>('axe.run({ preload: false })');
    faults.push(...violations.map(({ id, nodes }) => `${colorScheme}: ${id} at ${nodes[0]?.html}`));
    if (await page.evaluate('document.documentElement.scrollWidth > innerWidth'))
      faults.push(`too wide for ${viewport.width}`);
    const folder = process.env.SCREENSHOTS;
    if (!folder) continue;
    await mkdir(folder, { recursive: true });
    await page.screenshot({
      path: join(folder, `${name}-${colorScheme}.png`),
      fullPage: true,
      caret: 'initial',
    });
  }
  return faults;
}
