// The bundler turns an imported assembly file into its text.
declare module "*.s" {
  const text: string;
  export default text;
}
