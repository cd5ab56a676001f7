status=0
expect() {
  got=$(sh leap.sh "$1")
  if [ "$got" = "$2" ]; then
    echo "ok    $1 is a $2 year"
  else
    echo "FAIL  $1: got $got, want $2"
    status=1
  fi
}
expect 2024 leap
expect 2023 common
expect 1900 common
expect 2000 leap
exit $status
