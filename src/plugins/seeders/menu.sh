# menu.ts sets wanted, ids and labels. The arguments are the program to open.

printf '%-8s %s\n' ID NAME
for index in "${!ids[@]}"; do
  printf '%-8s %s\n' "${ids[index]}" "${labels[index]}"
done
echo
read -rp "ID to open: " reply || exit 1

[ "${reply^^}" = "$wanted" ] && exec "$@"
for index in "${!ids[@]}"; do
  [ "${reply^^}" = "${ids[index]}" ] && echo "$0: nothing is kept for ${labels[index]}" && exit 1
done
echo "$0: no entry has that ID"
exit 1
