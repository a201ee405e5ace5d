const PATHS = {
  menu: 'M4 7h16M4 12h16M4 17h16',
  plus: 'M12 5v14M5 12h14',
  close: 'M6 6l12 12M18 6L6 18',
  check: 'M5 13l4 4L19 7',
  down: 'M7 10l5 5 5-5',
  left: 'M14 7l-5 5 5 5',
  right: 'M10 7l5 5-5 5',
  more: 'M5 12h.5M12 12h.5M19 12h.5',
  send: 'M12 19V5M6 11l6-6 6 6',
  stop: 'M6 6h12v12H6z',
  attach: 'M17 8v8a5 5 0 0 1-10 0V6.5a3.5 3.5 0 0 1 7 0V16a2 2 0 0 1-4 0V8',
  document: 'M6 4h8l4 4v12H6zM14 4v4h4M9 13h6M9 16h6',
  copy: 'M9 9h10v11H9zM15 6V4H5v11h1',
  edit: 'M5 19l1-4L16 5l3 3L9 18z',
  retry: 'M19 12a7 7 0 1 1-2.5-5.4M17 3v4h-4',
  home: 'M4 11l8-7 8 7M6 10v10h12V10',
  cloud: 'M7 18a4 4 0 0 1 0-8 5.5 5.5 0 0 1 10.5 1 3.5 3.5 0 0 1 0 7z',
  chart: 'M6 19v-6M12 19V5M18 19v-9',
  person: 'M12 12a4 4 0 1 0 0-8 4 4 0 0 0 0 8zM5 20c1-6 13-6 14 0',
}

export const Icon = ({ name }: { name: keyof typeof PATHS }) => (
  <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
    <path d={PATHS[name]} />
  </svg>
)

interface IconButtonProps {
  icon: keyof typeof PATHS
  label: string
  class?: string
  disabled?: boolean
  'aria-expanded'?: boolean
  onClick(): unknown
}

/** It can still have the focus while it is disabled, so somebody at a keyboard keeps their place. */
export const IconButton = ({ icon, label, class: extra = '', disabled, onClick, ...rest }: IconButtonProps) => (
  <button
    type="button"
    class={`icon-button ${extra}`}
    aria-label={label}
    title={label}
    aria-disabled={disabled}
    onClick={() => disabled || onClick()}
    {...rest}
  >
    <Icon name={icon} />
  </button>
)
