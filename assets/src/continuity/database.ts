import { asError } from "../errors";

const storeName = "items";

let connection: Promise<IDBDatabase> | undefined;

/** It names no version, so it also opens a database that a later release has added to. */
function connect(): Promise<IDBDatabase> {
  return (connection ??= new Promise((resolve, reject) => {
    const request = indexedDB.open("lakeglass");
    request.onupgradeneeded = () => request.result.createObjectStore(storeName);
    request.onerror = () => {
      connection = undefined;
      reject(asError(request.error));
    };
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
export async function withDatabase<Result>(mode: IDBTransactionMode, use: (store: IDBObjectStore) => IDBRequest<Result>, onFailure?: (error: unknown) => void): Promise<Result | undefined> {
  try {
    const transaction = (await connect()).transaction(storeName, mode);
    const request = use(transaction.objectStore(storeName));
    return await new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(asError(transaction.error));
    });
  } catch (error) {
    onFailure?.(error);
    return undefined;
  }
}
