# Sourced by the checkout's ./sluice and by the archive's, after jdk25.sh.

# launch JVM_OPTIONS_FILE JAR [ARGUMENT]...: replaces this shell with the sluice command.
launch() {
  local options=$1 jar=$2 flags chosen
  shift 2
  read -r -d '' -a flags <<<"${JAVA_OPTS:-}" || true
  chosen="${JAVA_OPTS:-} ${JDK_JAVA_OPTIONS:-} ${JAVA_TOOL_OPTIONS:-}"
  [[ $chosen =~ -Xm[sx]|HeapSize=|RAMPercentage= ]] || flags+=(-Xms256m -Xmx256m)
  # The serial collector has the cheapest barriers, and no threads to take a core from a poller.
  [[ $chosen =~ \+Use[A-Za-z0-9]+GC ]] || flags+=(-XX:+UseSerialGC)

  exec "$JAVA_HOME/bin/java" "@$options" "${flags[@]}" -jar "$jar" "$@"
}
