// Importing an icon from its own file spares each build from reading the package's 1,800 others.
declare module 'lucide-react/dist/esm/icons/*' {
  const icon: import('lucide-react').LucideIcon;
  export default icon;
}
