const STRAY_FILES = [
  /^(\.DS_Store|\._.*|Icon\r)$/, // macOS
  /^(Thumbs\.db|desktop\.ini|.*:Zone\.Identifier)$/i, // Windows
  /^(.*~|#.*#|\.#.*|\..*\.sw[a-p]|.*\.(swp|bak|orig|rej))$/, // editors and merge tools
  /^\.(git(keep|ignore|attributes)|keep|editorconfig)$/,
];
const STRAY_DIRECTORIES = new Set(['__MACOSX', '.AppleDouble', '.git', '.idea', '.vscode']);

/** Whether a path is something that an editor or an operating system left behind. */
export function isStray(path: string): boolean {
  const directories = path.split('/');
  const name = directories.pop() ?? '';
  return STRAY_FILES.some((pattern) => pattern.test(name)) || directories.some((part) => STRAY_DIRECTORIES.has(part));
}
