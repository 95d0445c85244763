const DOCUMENT = /\.(?:md|mdx|markdown|txt|rst|adoc|org|tex)$/i

/** Whether the file is prose, which the model edits from memory long after it last saw it. */
export function isDocument(path: string): boolean {
  return DOCUMENT.test(path)
}

/** The folder of `path` with its closing separator, and the rest. */
export function splitPath(path: string): [folder: string, name: string] {
  const cut = Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1
  return [path.slice(0, cut), path.slice(cut)]
}
