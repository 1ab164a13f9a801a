# installer.ts sets title, ids, questions, order, code and farewell.

cancel() {
  printf '\n%s Nothing was installed.\n' "$1"
  exit 1
}

printf '%s\n\n' "$title"
for index in "${order[@]}"; do
  while [ -z "${answers[index]}" ]; do
    read -rp "${questions[index]} [y/N] " reply || cancel "Cancelled."
    case ${reply,,} in
      y | yes) answers[index]=yes ;;
      n | no | "") answers[index]=no ;;
      *) echo "Please answer y or n." ;;
    esac
  done
done

if [ -n "$code" ]; then
  echo
  read -rp "Type $code to confirm: " reply || cancel "Cancelled."
  [ "${reply^^}" = "$code" ] || cancel "That is not the confirmation code."
fi

for index in "${!ids[@]}"; do
  printf '%s=%s\n' "${ids[index]}" "${answers[index]}"
done >answers.txt
printf '\n%s\n' "$farewell"
