#!/bin/sh
# Puts TagSeg in your applications menu, and `tagseg` in ~/.local/bin. Run it again if you move this folder.
set -eu
here=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
link=$HOME/.local/bin/tagseg

mkdir -p "$data/applications" "$data/icons/hicolor/scalable/apps" "$HOME/.local/bin"
cat "$here/tagseg.svg" >"$data/icons/hicolor/scalable/apps/tagseg.svg"
# A desktop entry has its own rules for quoting.
quoted=$(printf %s "$here/tagseg" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
{
    grep -v '^Exec=' "$here/tagseg.desktop"
    printf 'Exec="%s" open %%f\n' "$quoted"
} >"$data/applications/tagseg.desktop"
echo "TagSeg is in your applications menu."

if [ -e "$link" ] && [ "$(readlink -f "$link")" != "$here/tagseg" ]; then
    echo "$link is another program, and is left as it is."
else
    ln -sf "$here/tagseg" "$link"
fi
