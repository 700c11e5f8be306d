import ArrowUp from 'lucide-react/dist/esm/icons/arrow-up';
import SearchIcon from 'lucide-react/dist/esm/icons/search';
import { type ComponentProps, type ReactNode, useId } from 'react';

export type Options = [value: string, label: string][];

interface ChoiceProps {
  label: string;
  value: string | undefined;
  options: Options;
  onChange: (value: string) => void;
}

/** Radio buttons, so that the arrow keys work. */
export function Segments({
  label,
  value = '',
  options,
  onChange,
  look = 'segments',
}: ChoiceProps & { look?: 'segments' | 'tabs' }): ReactNode {
  const name = useId();
  return (
    <div className={look} role="radiogroup" aria-label={label}>
      {options.map(([option, text]) => (
        <label key={option}>
          <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
          {text}
        </label>
      ))}
    </div>
  );
}

export function Select({ label, value = '', options, onChange }: ChoiceProps): ReactNode {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value)}>
      {options.map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function SearchBox({ label, value = '', onChange }: Omit<ChoiceProps, 'options'>): ReactNode {
  return (
    <Form className="search" onSend={({ text = '' }) => onChange(text.trim())}>
      <SearchIcon />
      <input
        key={value}
        type="search"
        name="text"
        aria-label={label}
        placeholder={label}
        defaultValue={value}
        onChange={(event) => event.target.value === '' && onChange('')}
      />
    </Form>
  );
}

interface ComposerProps {
  label: string;
  placeholder: string;
  maxLength: number;
  isBusy: boolean;
  /** Whether the message was taken. One that was not stays in the box. */
  onSend: (text: string) => boolean | Promise<boolean>;
}

export function Composer({ label, isBusy, onSend, ...input }: ComposerProps): ReactNode {
  return (
    <Form className="composer" onSend={async ({ text = '' }, form) => (await onSend(text)) && form.reset()}>
      <input name="text" aria-label={label} autoComplete="off" pattern=".*\S.*" required {...input} />
      <button className="primary" aria-label="Send" aria-disabled={isBusy}>
        <ArrowUp />
      </button>
    </Form>
  );
}

/** Fields that were left empty are absent. */
export type Values = Record<string, string | undefined>;

export function Form({
  onSend,
  ...props
}: ComponentProps<'form'> & { onSend: (values: Values, form: HTMLFormElement) => unknown }): ReactNode {
  return (
    <form
      {...props}
      onSubmit={(event) => {
        event.preventDefault();
        const given = [...new FormData(event.currentTarget)].filter(([, value]) => value !== '');
        onSend(Object.fromEntries(given) as Values, event.currentTarget);
      }}
    />
  );
}

export function Field({
  label,
  hint,
  ...input
}: ComponentProps<'input'> & { label: string; hint?: string }): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <input id={id} autoComplete="off" aria-describedby={hint && `${id}-hint`} {...input} />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}
