import { readdirSync } from 'node:fs';
import { join } from 'node:path';

import ts from 'typescript';

/** By package: each exported name and public member, as `Name` or `Name.member`, with what a caller must supply. */
export type ExportedNames = Record<string, Record<string, Usage>>;

/** A function gives how many arguments it requires. A field says whether it may be left out. */
export type Usage = number | 'type' | 'value' | 'required' | 'optional';

export function exportedNames(checkout: string): ExportedNames {
  const packages = readdirSync(join(checkout, 'packages'));
  const indexOf = (name: string): string => join(checkout, 'packages', name, 'src', 'index.ts');
  const { config } = ts.readConfigFile(join(checkout, 'tsconfig.base.json'), ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, checkout);
  const program = ts.createProgram(packages.map(indexOf), options);
  const checker = program.getTypeChecker();

  const argumentsOf = (symbol: ts.Symbol): number | undefined => {
    const type = checker.getTypeOfSymbol(symbol);
    const counts = [...type.getCallSignatures(), ...type.getConstructSignatures()].map(
      ({ declaration }) =>
        declaration?.parameters.filter(
          (parameter) =>
            ts.isParameter(parameter) && !checker.isOptionalParameter(parameter) && !parameter.dotDotDotToken,
        ).length ?? 0,
    );
    return counts.length > 0 ? Math.min(...counts) : undefined;
  };

  const usagesOf = (exported: ts.Symbol): [string, Usage][] => {
    const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
    const isValue = (symbol.flags & ts.SymbolFlags.Value) !== 0;
    const members = symbol.flags & ts.SymbolFlags.Type ? checker.getDeclaredTypeOfSymbol(symbol).getProperties() : [];
    return [
      [exported.name, isValue ? (argumentsOf(symbol) ?? 'value') : 'type'],
      ...members.filter(isOurs).map((member): [string, Usage] => {
        const usage = member.flags & ts.SymbolFlags.Optional ? 'optional' : (argumentsOf(member) ?? 'required');
        return [`${exported.name}.${member.name}`, usage];
      }),
    ];
  };

  return Object.fromEntries(
    packages.map((name) => {
      const index = checker.getSymbolAtLocation(program.getSourceFile(indexOf(name)) as ts.SourceFile) as ts.Symbol;
      return [name, Object.fromEntries(checker.getExportsOfModule(index).flatMap(usagesOf))];
    }),
  );
}

/** Leaves out private members, and those that come from the language, such as an Error's `stack`. */
function isOurs({ name, declarations = [] }: ts.Symbol): boolean {
  return !/^(#|__)/.test(name) && declarations.some((node) => !node.getSourceFile().fileName.includes('node_modules'));
}
