// What pack.py put into the page beside the code.

export function embedded(name: "worker" | "firmware" | "uf2" | "examples" | "licences"): string {
  return document.getElementById(`embedded-${name}`)?.textContent ?? "";
}
