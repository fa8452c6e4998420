// Opens many new files, each at an agreed moment, so that two such processes create them together.
import { join } from "node:path";
import { openDatabase } from "../../dist/store/database.js";

const format = { name: "test file", applicationId: 1, migrations: ["CREATE TABLE marks (pid INTEGER)"] };
process.send("ready");
process.once("message", ({ folder, start, files }) => {
  for (let k = 0; k < files; k++) {
    while (Date.now() < start + 25 * k);
    const database = openDatabase(join(folder, `${k}.db`), format);
    database.prepare("INSERT INTO marks VALUES (?)").run(process.pid);
    database.close();
  }
  process.disconnect();
});
