import Search from 'lucide-react/dist/esm/icons/search';
import ShoppingBag from 'lucide-react/dist/esm/icons/shopping-bag';
import Sparkles from 'lucide-react/dist/esm/icons/sparkles';
import { type ReactNode, useEffect, useState } from 'react';
import { config } from '../config.ts';
import { counted } from '../format.ts';
import { BROWSE, go, type View } from '../navigation.ts';
import { useTool } from '../queries.ts';

export function Header({ view }: { view: View | undefined }): ReactNode {
  const lines = useTool('get_cart').data?.cart.lines ?? [];
  const units = lines.reduce((sum, line) => sum + line.quantity, 0);
  const points = useTool('get_loyalty_points', {}, { enabled: config.pointsPerUnit > 0 }).data?.points;
  const [query, setQuery] = useState('');
  useEffect(() => {
    if (view?.name === 'search') setQuery(typeof view.question.query === 'string' ? view.question.query : '');
  }, [view]);

  return (
    <header aria-label={config.name}>
      <h1>
        <button className="brand" onClick={() => go(BROWSE)}>
          {config.logo && <img src={config.logo} alt="" />}
          <span>{config.name}</span>
        </button>
      </h1>
      {/* No form, since a host's sandbox need not allow one. */}
      <label className="search">
        <Search />
        <input
          type="search"
          enterKeyHint="search"
          aria-label="Search products"
          placeholder="Search products"
          maxLength={500}
          value={query}
          onChange={({ target }) => setQuery(target.value)}
          onKeyDown={({ key, nativeEvent }) => {
            if (key === 'Enter' && !nativeEvent.isComposing) go({ name: 'search', question: { query } });
          }}
        />
      </label>
      {points !== undefined && (
        <p className="points" role="status">
          <Sparkles /> {counted(points, 'point')}
        </p>
      )}
      <button
        className="bag"
        aria-label={`Cart, ${counted(units, 'item')}`}
        onClick={() => view?.name !== 'cart' && go({ name: 'cart' })}
      >
        <ShoppingBag />
        {units > 0 && <span className="count">{units}</span>}
      </button>
    </header>
  );
}
