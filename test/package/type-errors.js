// Prints the type errors of a file and of evosage's declarations. Editors show none within other packages either.
import ts from "typescript";

const options = { noEmit: true, strict: true, module: ts.ModuleKind.NodeNext, target: ts.ScriptTarget.ES2022 };
const host = ts.createCompilerHost(options);
const program = ts.createProgram([process.argv[2]], options, host);
const own = ({ fileName }) => fileName === process.argv[2] || fileName.includes("/evosage/dist/");
for (const file of program.getSourceFiles().filter(own)) {
  const errors = [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)];
  process.stdout.write(ts.formatDiagnostics(errors, host));
}
