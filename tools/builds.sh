# Sourced by the checks that compare the working tree with a commit, after jdk25.sh.

source tools/libraries.sh

# Builds the libraries of the checkout in $1, and any artifacts named after it.
build_libraries() (
  cd "$1" && shift
  modules=$({ libraries . && printf '%s\n' "$@"; } | sed -n 's/^./:&/p' | paste -sd,)
  mvn -B -q -Dstyle.color=never -Dmaven.test.skip -pl "$modules" package \
    org.apache.maven.plugins:maven-dependency-plugin:3.11.0:build-classpath \
    -Dmdep.outputFile=target/dependencies >&2
)

# Prints a folder that holds commit $1, built with its examples. It is kept for the next check.
built_commit() (
  set -e
  commit=$(git rev-parse --verify --quiet --end-of-options "$1^{commit}") ||
    { echo "\"$1\" is not a commit here. Fetch it, or check the name." >&2 && exit 1; }
  folder=${XDG_CACHE_HOME:-$HOME/.cache}/sluice/builds/$commit
  mkdir -p "${folder%/*}"
  exec 9>"$folder.lock" && flock 9
  if [[ ! -f $folder/built ]]; then
    rm -rf "$folder" && mkdir "$folder"
    git archive "$commit" | tar -x -C "$folder"
    [[ -f $folder/bom/pom.xml ]] ||
      { echo "$1 has no BOM, so it has no libraries to compare. Name a later commit." >&2 && exit 1; }
    build_libraries "$folder" $(examples "$folder")
    touch "$folder/built"
  fi
  echo "$folder"
)

# Prints the artifact of each example module of the checkout in $1.
examples() {
  find "$1/examples" -name pom.xml -exec \
    awk -F '[<>]' '/<\/parent>/ { own = 1 } own && $2 == "artifactId" { print $3; exit }' {} \;
}

# Prints the jar of artifact $2 in the checkout in $1: the newest, since an earlier version's may remain.
jar_of() {
  find "$1" -regex ".*/target/$2-[0-9][^/]*\.jar" ! -name '*-sources.jar' ! -name '*-javadoc.jar' \
    ! -name '*-tests.jar' -printf '%T@ %p\n' | sort -n | tail -n 1 | cut -d' ' -f2-
}

# Prints the class path of the artifacts named after $1, a built checkout.
class_path() {
  local checkout=$1 artifact jar
  for artifact in "${@:2}"; do
    jar=$(jar_of "$checkout" "$artifact")
    echo "$jar:$(<"${jar%/*}/dependencies")"
  done | tr : '\n' | awk 'NF && !seen[$0]++' | paste -sd:
}
