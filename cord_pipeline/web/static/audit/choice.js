import { bindKeys } from "/static/keys.js";
import { listKeys } from "./lists.js";

bindKeys(listKeys);
