# The hook of the plugin that is installed straight from Forge's repository, which holds no programs.
# It runs the forge-hook that is on PATH. Until there is one, it says once how to get it.
command -v forge-hook >/dev/null && exec forge-hook

advice="Forge's programs are not on PATH, so it guards nothing yet. In a clone of its repository, run \`cargo install --locked --path crates/forge-cli && cargo install --locked --path crates/forge-hook\`, or unpack a release archive. Then run \`forge install\`."
told=$CLAUDE_PLUGIN_DATA/told
IFS= read -r payload
case $payload in
  *'"hook_event_name":"UserPromptExpansion"'*)
    printf '{"decision":"block","reason":"%s"}' "$advice" ;;
  *'"hook_event_name":"SessionStart"'*)
    [ -e "$told" ] || { mkdir -p "$CLAUDE_PLUGIN_DATA" && : >"$told" && printf '{"systemMessage":"%s"}' "$advice"; } ;;
esac
exit 0
