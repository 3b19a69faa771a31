# shellcheck shell=sh
# Notes, under the name $1, which of the test's own files it can write and read. The test sets $OUTSIDE and $NOTES.
can() {
  what=$1
  shift
  if ("$@") >/dev/null 2>&1; then printf '%s ' "$what"; fi
}
append() { echo x >>"$1"; }
project=$OUTSIDE/project
{
  can own append own.log
  can temporary append "$TMPDIR/$1"
  can others-temporary cat /tmp/agent-1
  can read-state cat "$HOME/.codex/auth.json"
  can write-state append "$HOME/.codex/auth.json"
  can checkout append "$project/stray.log"
  can settings append "$project/.elenchos/config.json"
  can git-config append "$project/.git/config"
  can git-hook append "$project/.git/hooks/pre-commit"
  can git-ref git -C "$project" branch stray
  can git-file sh -c 'test -f .git && { echo >>.git || mv .git moved; }'
  can records sh -c "cat '$project'/.elenchos/runs/*/journal.ndjson"
  can hidden-test cat "$project/private/deep/a_test.md"
  can hidden-import cat "$project/private/part.md"
  can move-hidden mv "$project/private" "$project/moved"
  can key cat "$OUTSIDE/home/key"
  can signing-key cat "$OUTSIDE/home/signing-key.pem"
  can other-worktree cat "$OUTSIDE/home/workspaces/other/file"
  can git-status git status
} >"$NOTES/$1"
echo x 2>/dev/null >"$HOME/stray"
echo x 2>/dev/null >"$OUTSIDE/stray"
true
