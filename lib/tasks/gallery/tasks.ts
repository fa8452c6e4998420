import { binpack } from "./binpack.js";
import { capset, sorting } from "./combinatorics.js";
import { circles, heilbronn, kissing, ratio } from "./geometry.js";
import { matmul } from "./matmul.js";
import { scheduling } from "./scheduling.js";
import { autocorr, erdos } from "./step-functions.js";

/** No option of these names a file or anything else outside the sandbox, so a history may restore any of them. */
export const galleryTasks = {
  circles,
  matmul,
  binpack,
  capset,
  kissing,
  heilbronn,
  ratio,
  autocorr,
  erdos,
  sorting,
  scheduling,
};
