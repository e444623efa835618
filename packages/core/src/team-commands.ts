// A quoted command that names a deployment. One without a name only tells which command to look up.
const COMMAND =
  /"(rukpakctl (?:install|run|diff|get|status|history|content|reconcile|approve|rollback|suspend|resume|uninstall) [^"\n]+)"/g;

/**
 * Makes the commands that a message suggests act on a team's deployment. Without these flags they would act on a
 * BundleDeployment of the same name. `namespace` is undefined for a BundleDeployment.
 */
export function withTeamFlags(message: string, namespace: string | undefined): string {
  if (namespace === undefined) return message;
  return message.replace(COMMAND, (quoted, command: string) =>
    command.includes(' --namespaced') ? quoted : `"${command} --namespaced -n ${namespace}"`,
  );
}
