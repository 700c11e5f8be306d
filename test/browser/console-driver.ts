import type { Browser, Locator, Page } from 'playwright-core';
import { accessibilityFaults } from '../support/browser.ts';
import type { DevShop } from '../support/shop.ts';

const SCREENS = { phone: { width: 390, height: 844 }, desktop: { width: 1440, height: 900 } };

type Within = Pick<Locator, 'getByRole' | 'getByText'>;

export const press = (within: Within, name: string | RegExp) =>
  within.getByRole('button', { name, exact: true }).first().click();

export const reads = (within: Within, text: string | RegExp) =>
  within.getByText(text).filter({ visible: true }).first().waitFor();

/** One person's browser on the console. It notes every error, and every request to another host. */
export class Visitor {
  readonly errors: string[] = [];

  private constructor(
    readonly page: Page,
    private readonly url: string,
  ) {
    page.on('console', (line) => line.type() === 'error' && this.errors.push(line.text()));
    page.on('pageerror', (error) => this.errors.push(error.message));
    page.on('request', (request) => {
      if (!request.url().startsWith(url)) this.errors.push(`A request to ${request.url()}`);
    });
  }

  static async of(shop: DevShop, browser: Browser) {
    const context = await browser.newContext({
      viewport: SCREENS.desktop,
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    return new Visitor(await context.newPage(), shop.info.url);
  }

  get dialog() {
    return this.page.getByRole('dialog');
  }

  region(name: string) {
    return this.page.getByRole('region', { name, exact: true });
  }

  async visit(path: string) {
    await this.page.goto(`${this.url}/console${path}`);
  }

  async signIn(key: string) {
    await this.page.getByLabel('Operator key').fill(key);
    await this.page.keyboard.press('Enter');
  }

  /** Presses a button, and then the one that confirms it. */
  async act(within: Within, label: string, confirm = label) {
    await press(within, label);
    await press(this.dialog, confirm);
    await this.dialog.waitFor({ state: 'detached' });
  }

  /** Notes what axe-core finds on the page, once it shows this text and has nothing left to load. */
  async audit(name: string, text: string | RegExp) {
    await reads(this.page, text);
    await this.page.waitForFunction(() => !document.querySelector('.loading'));
    const faults = await accessibilityFaults(this.page, `console-${name}`, SCREENS);
    this.errors.push(...faults.map((fault) => `${name}: ${fault}`));
  }
}
