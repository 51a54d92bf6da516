/** A profile is a few hundred bytes. */
export const maxProfileBytes = 64 << 10;

/** Whether a loose file is a Delta Sharing profile, the only kind of file that is ever sent to the server. */
export async function isProfile(file: File): Promise<boolean> {
  if (/\.share$/i.test(file.name)) return true;
  if (!/\.(json|txt)$/i.test(file.name) || file.size > maxProfileBytes) return false;
  // If it cannot be read, opening it as a table says why.
  return (await file.text().catch(() => "")).includes("shareCredentialsVersion");
}
