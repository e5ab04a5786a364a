# Sourced by the project's scripts.

# Prints the artifact of each library that the checkout in $1 lists in its BOM.
libraries() {
  sed -n '/<dependencyManagement>/,/<\/dependencyManagement>/s,.*<artifactId>\(.*\)</artifactId>,\1,p' \
    "$1/bom/pom.xml"
}
