# Completion for quern. It reads the commands, options and settings from the program's own help.

# The options of `PROGRAM COMMAND`: those that start a line of its help, and those that it shares.
_quern_options() {
  echo --help
  case $2 in
    version | settings) return ;;
    jar) echo -files -archives -libjars ;;
    fs) echo -fs -help ;;
    check | splits) _quern_options "$1" streaming ;;
  esac
  echo -D -conf
  "$1" "$2" --help 2>/dev/null | sed -E 's/^(  -.), -/\1\n  -/' | awk '/^ +-/ { sub(/,$/, "", $1); print $1 }'
}

# The flags in the usage of `PROGRAM fs -COMMAND`.
_quern_fs_flags() {
  case $2 in
    -test) echo -d -e -f -s -w -r -z ;;
    -find) echo -name -iname -print -print0 ;;
    *) "$1" fs -help "${2#-}" 2>/dev/null | grep '^  -' | grep -oE '[[{|] ?--?[A-Za-z][A-Za-z-]*' | tr -d '[{| ' ;;
  esac
}

# The values of an option or a setting that has only a few.
_quern_values() {
  case $1 in
    -inputformat) echo csv parquet {Text,KeyValueText,CombineText,NLine,FixedLength,SequenceFile{,AsText,AsBinary}}InputFormat ;;
    -outputformat) echo lines {Text,SequenceFile,Null}OutputFormat ;;
    -io) echo text typedbytes rawbytes ;;
    --api) echo mapred mapreduce ;;
    --hadoop) echo 1 3 ;;
    mapreduce.framework.name) echo local yarn ;;
    quern.checks) echo fail warn ;;
    quern.output.exists) echo fail replace ;;
    quern.task.folder) echo private launch ;;
    quern.rows.as) echo json tsv ;;
  esac
}

# The command among the words of `quern fs` that come before the cursor, if there is one yet.
_quern_fs_command() {
  local word
  for word in "${COMP_WORDS[@]:2:COMP_CWORD-2}"; do
    case $word in
      -D* | -conf | -fs | -jt) ;;
      -*) printf '%s' "$word" && return ;;
    esac
  done
}

_quern() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} command=${COMP_WORDS[1]}
  local choices
  # Bash makes three words of KEY=VALUE.
  if [ "$word" = = ]; then
    word=
  elif [ "$before" = = ]; then
    before=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  if [ "$COMP_CWORD" = 1 ]; then
    choices=$("$1" --help | awk '/^  [a-z]/ { print $1 }')
    [[ $word != -* ]] || choices='--help --version'
  elif [[ $before == -D || $word == -D?* ]]; then
    choices=$("$1" settings | awk -F '`' -v start="${word:0:2}" '/^\| `/ { print (start == "-D" ? start : "") $2 "=" }')
    compopt -o nospace 2>/dev/null
  elif [[ $word == -* && $command == fs && -n $(_quern_fs_command) ]]; then
    choices=$(_quern_fs_flags "$1" "$(_quern_fs_command)")
  elif [[ $word == -* ]]; then
    choices=$(_quern_options "$1" "$command")
  elif [[ $COMP_CWORD == 2 && ($command == cache || $command == setup) ]]; then
    choices=$("$1" "$command" --help | awk '/^  [a-z]+  / { print $1 }')
  else
    choices=$(_quern_values "${before#-D}")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word" | sort -u)
}
complete -o default -F _quern quern
