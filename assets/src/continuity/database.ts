const storeName = "items";

let connection: Promise<IDBDatabase> | undefined;

/** It names no version, so it also opens a database that a later release has added to. */
function connect(): Promise<IDBDatabase> {
  return (connection ??= new Promise((resolve, reject) => {
    const request = indexedDB.open("lakeglass");
    request.onupgradeneeded = () => request.result.createObjectStore(storeName);
    request.onerror = () => reject(new Error("the browser's database is blocked"));
    request.onsuccess = () => {
      const letGo = (): void => {
        request.result.close();
        connection = undefined;
      };
      request.result.onversionchange = request.result.onclose = letGo;
      resolve(request.result);
    };
  }));
}

/** Makes one request of the page's IndexedDB store. Where site data is blocked or full, the result is undefined. */
export async function withDatabase<Result>(mode: IDBTransactionMode, use: (store: IDBObjectStore) => IDBRequest<Result>): Promise<Result | undefined> {
  try {
    const transaction = (await connect()).transaction(storeName, mode);
    const request = use(transaction.objectStore(storeName));
    return await new Promise((resolve) => {
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => resolve(undefined);
    });
  } catch {
    return undefined;
  }
}
