// All of the profiles that the first rows do not need.
export { Header } from "./header";
export { Tab } from "./tab";
