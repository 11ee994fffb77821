#!/usr/bin/env bash
# Writes the man page and Bash completion from the program's own help: manual.sh PROGRAM
set -euo pipefail
overview=$("$1" --help) version=$("$1" --version)
mapfile -t commands < <(sed -nE 's/^  ([a-z]+( [a-z]+)?) .*/\1/p' <<<"$overview")
declare -A help
for command in "${commands[@]}"; do
    read -ra words <<<"$command"
    help[$command]=$("$1" "${words[@]}" --help)
done

verbatim() {
    printf '.nf\n%s\n.fi\n' "$(sed -e 's/\\/\\e/g; s/-/\\-/g' -e "s/'/\\\\(aq/g" -e 's/^\./\\\&./' <<<"$1")"
}

{
    printf '.TH KERATIN 1 "" "%s"\n.SH NAME\n' "$version"
    head -n 1 <<<"${overview/:/ \\-}"
    echo .SH SYNOPSIS
    verbatim "$(tail -n +3 <<<"$overview")"
    echo .SH COMMANDS
    for command in "${commands[@]}"; do
        echo ".SS $command"
        verbatim "${help[$command]}"
    done
    cat <<'EOF'
.SH ENVIRONMENT
.TP
.B KERATIN_MAX_ISA
The newest instruction set that keratin and Embree may use: sse4.2, avx2 or avx512.
.TP
.B KERATIN_OIDN
The path of Intel Open Image Denoise's library.
.SH FILES
Under the installation's prefix,
.I share/keratin/docs
has the manual and the scenes' JSON Schema, and
.I share/keratin/scenes
has scenes to start from.
EOF
} >keratin.1

{
    cat <<'EOF'
# Bash completion for keratin. In zsh, source it after bashcompinit.
_keratin() {
    local word=${COMP_WORDS[COMP_CWORD]} choices=
    case "${COMP_WORDS[*]:1:COMP_CWORD-1} " in
EOF
    echo "    ' ') choices='$(printf '%s\n' "${commands[@]%% *}" | uniq | xargs) --help --version' ;;"
    echo "    'bsdf ') choices='$(printf '%s\n' "${commands[@]}" | sed -n 's/^bsdf //p' | xargs)' ;;"
    for command in "${commands[@]}"; do
        options=$(sed -nE 's/^ {2}(-., | {4})(--[a-z-]+).*/\2/p' <<<"${help[$command]}" | xargs)
        echo "    '$command '*) [[ \$word == -* ]] && choices='$options' ;;"
    done
    cat <<'EOF'
    esac
    COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _keratin keratin
EOF
} >keratin.bash
