import type { LucideIcon } from 'lucide-react';
import Activity from 'lucide-react/dist/esm/icons/activity';
import Bell from 'lucide-react/dist/esm/icons/bell';
import Bot from 'lucide-react/dist/esm/icons/bot';
import ChartLine from 'lucide-react/dist/esm/icons/chart-line';
import LogOut from 'lucide-react/dist/esm/icons/log-out';
import Menu from 'lucide-react/dist/esm/icons/menu';
import Package from 'lucide-react/dist/esm/icons/package';
import Receipt from 'lucide-react/dist/esm/icons/receipt';
import Shield from 'lucide-react/dist/esm/icons/shield';
import ShoppingCart from 'lucide-react/dist/esm/icons/shopping-cart';
import Sparkles from 'lucide-react/dist/esm/icons/sparkles';
import SunMoon from 'lucide-react/dist/esm/icons/sun-moon';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { Link, useLocation } from 'wouter';
import type { Scope } from '../../src/access/scopes.ts';
import { call, type SessionAnswer, setSession } from './data/client.ts';
import { useApi, useSession } from './data/hooks.ts';
import type { Page, Pause } from './data/types.ts';
import logo from './logo.svg';
import { useAttentionCount } from './pages/attention.tsx';
import { Badge, Notice } from './ui/parts.tsx';

const SECTIONS: [href: string, label: string, icon: LucideIcon, scope: Scope][] = [
  ['/', 'Overview', ChartLine, 'orders:read'],
  ['/inspector', 'Inspector', Activity, 'orders:read'],
  ['/attention', 'Needs attention', Bell, 'orders:read'],
  ['/orders', 'Orders', Receipt, 'orders:read'],
  ['/checkouts', 'Checkouts', ShoppingCart, 'orders:read'],
  ['/risk', 'Risk', Shield, 'risk:read'],
  ['/catalog', 'Catalog', Package, 'catalog:read'],
  ['/agents', 'Agents', Bot, 'agents:read'],
  ['/assistant', 'Assistant', Sparkles, 'changes:write'],
];

const root = document.documentElement;
root.style.colorScheme = localStorage.getItem('theme') ?? '';

function switchTheme(): void {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const next = (root.style.colorScheme || system) === 'dark' ? 'light' : 'dark';
  // Back at the system's theme, follow the system again.
  localStorage.setItem('theme', (root.style.colorScheme = next === system ? '' : next));
}

export function Shell({ children }: { children: ReactNode }): ReactNode {
  const { shop, operator, scopes } = useSession();
  const [location] = useLocation();
  const [isMenuOpen, setMenuOpen] = useState(false);
  const main = useRef<HTMLElement>(null);
  const shown = useRef(location);
  const waiting = useAttentionCount();

  useEffect(() => {
    if (shown.current === location) return;
    shown.current = location;
    setMenuOpen(false);
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [location]);
  useEffect(() => {
    addEventListener('keydown', focusSearch);
    return () => removeEventListener('keydown', focusSearch);
  }, []);

  // On a failure the lost connection's banner shows, and the session stands.
  const signOut = (): void =>
    void call<SessionAnswer>('/session', { method: 'DELETE' }).then(setSession, () => undefined);
  const section = `/${location.split('/')[1]}`;
  return (
    <div className="shell">
      <header className={isMenuOpen ? 'sidebar open' : 'sidebar'}>
        <a className="skip" href="#content">
          Skip to content
        </a>
        <div className="brand">
          <img src={logo} alt="" width={28} height={28} />
          <div>
            <p className="strong">{shop.name}</p>
            <small>{shop.is_dev ? 'Development' : new URL(shop.url).host}</small>
          </div>
          <button
            className="icon menu"
            aria-label="Menu"
            aria-expanded={isMenuOpen}
            onClick={() => setMenuOpen(!isMenuOpen)}
          >
            <Menu />
          </button>
        </div>
        <nav aria-label="Sections">
          {SECTIONS.filter(([, , , scope]) => scopes.includes(scope)).map(([href, label, Icon]) => (
            <Link key={href} href={href} aria-current={href === section ? 'page' : undefined}>
              <Icon />
              {label}
              {href === '/attention' && waiting && <Badge tone="warn">{waiting}</Badge>}
            </Link>
          ))}
        </nav>
        <div className="account">
          <span>{operator.name}</span>
          <button
            className="icon"
            aria-label="Switch between light and dark"
            title="Light or dark"
            onClick={switchTheme}
          >
            <SunMoon />
          </button>
          <button className="icon" aria-label="Sign out" title="Sign out" onClick={signOut}>
            <LogOut />
          </button>
        </div>
      </header>
      <main id="content" ref={main} tabIndex={-1} className={section === '/inspector' ? 'full' : undefined}>
        <SalesPaused />
        {children}
      </main>
    </div>
  );
}

function SalesPaused(): ReactNode {
  const { data } = useApi<Page<Pause>>('/pauses', {
    query: { limit: 1000 },
    scope: 'controls:read',
    everyMs: 15_000,
  });
  return (
    data?.data.some(({ kind }) => kind === 'shop') && (
      <Notice tone="warn">
        All sales are paused. Resume them under <Link href="/agents">Agents</Link>.
      </Notice>
    )
  );
}

function focusSearch(event: KeyboardEvent): void {
  if (event.key !== '/' || (event.target as Element).closest('input, textarea, select')) return;
  event.preventDefault();
  document.querySelector<HTMLElement>('input[type=search]')?.focus();
}
