# Sourced by the checkout's ./sluice and by the archive's, after jdk25.sh.

# The JVM opens its own files under the lowest free numbers, so it is told which descriptors are the user's.
inherited=
for descriptor in /proc/self/fd/*; do
  if [[ -L $descriptor ]]; then inherited+=${inherited:+,}${descriptor##*/}; fi
done
# A closed standard descriptor is kept from those files. Using the first two still fails, as they are open the wrong way.
[[ -L /proc/self/fd/0 ]] || exec 0>/dev/null
[[ -L /proc/self/fd/1 ]] || exec 1</dev/null
[[ -L /proc/self/fd/2 ]] || exec 2>/dev/null

# The JVM reads file names in the locale's character set, which is ASCII if the locale is unset or not installed.
case $(locale charmap 2>&1) in
  ANSI_X3.4-1968 | *locale:*) export LC_ALL=C.UTF-8 ;;
esac 2>/dev/null

# launch JVM_OPTIONS_FILE JAR [ARGUMENT]...: replaces this shell with the sluice command.
launch() {
  local options=$1 jar=$2 flags chosen
  shift 2
  read -r -d '' -a flags <<<"${JAVA_OPTS:-}" || true
  chosen="${JAVA_OPTS:-} ${JDK_JAVA_OPTIONS:-} ${JAVA_TOOL_OPTIONS:-}"
  [[ $chosen =~ -Xm[sx]|HeapSize=|RAMPercentage= ]] || flags+=(-Xms256m -Xmx256m)
  # The serial collector has the cheapest barriers, and no threads to take a core from a poller.
  [[ $chosen =~ \+Use[A-Za-z0-9]+GC ]] || flags+=(-XX:+UseSerialGC)

  exec "$JAVA_HOME/bin/java" "@$options" "-Dsluice.descriptors=$inherited" "${flags[@]}" -jar "$jar" "$@"
}
