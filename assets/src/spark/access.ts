// All that the first load knows of Spark. The rest of this folder loads only where the server has a cluster.
import type { Spark } from "./spark";

/** Never for a guest, nor on the static site. */
export const hasSpark = document.body.hasAttribute("data-spark");

let loading: Promise<Spark> | undefined;

export function startSpark(...parts: ConstructorParameters<typeof Spark>): Promise<Spark> {
  return (loading = import("./spark").then(({ Spark }) => new Spark(...parts)));
}

/** Undefined without a cluster, or if its code could not be loaded, which a message has said. */
export async function spark(): Promise<Spark | undefined> {
  return loading?.catch(() => undefined);
}
