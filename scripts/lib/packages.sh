# Sourced by the scripts: gets Debian packages without starting a service.

build_packages=(
  ca-certificates g++ cmake ninja-build mold ccache pkg-config
  libcaf-dev libmsgpack-cxx-dev libspdlog-dev catch2 libboost-dev libabsl-dev
  libsqlite3-dev libcurl4-openssl-dev libssl-dev libzstd-dev libxxhash-dev libcpp-httplib-dev
  libtomlplusplus-dev libcli11-dev nlohmann-json3-dev prometheus-cpp-dev libjemalloc-dev
  libsodium-dev rapidjson-dev libpq-dev
)
test_packages=(clang-format-16 clang-tidy-16 librapidcheck-dev liblemon-dev libcpp-jwt-dev curl jq openssl)
packaging_packages=(dpkg-dev file)
fuzz_packages=(clang-16 libclang-rt-16-dev)

as_root() {
  if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs those of the named packages that are missing. None of ours holds a service.
install_packages() {
  local package missing=()
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
      missing+=("$package")
  done
  [ "${#missing[@]}" -gt 0 ] || return 0
  echo "Installing ${missing[*]}" >&2
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# unpack_into <folder> <arguments of apt-get download>...
unpack_into() {
  mkdir -p "$1"
  (
    cd "$1"
    apt-get download -qq -o APT::Sandbox::User="$(id -un)" "${@:2}"
    for archive in *.deb; do dpkg-deb -x "$archive" . && rm "$archive"; done
  )
}

# unpack_service <program> <packages>...: leaves the packages' programs in build/tools/usr/bin,
# unless the named one is there. Installing them would start a system service.
unpack_service() {
  [ ! -x "build/tools/usr/bin/$1" ] || return 0
  shift
  echo "Unpacking $* under build/tools" >&2
  as_root apt-get update -qq
  unpack_into build/tools "$@"
}

# Debian 12's etcd is 3.4, and later ones guard more of their calls. This leaves that of Debian's
# testing suite in build/tools/current/usr/bin. It comes from this machine's usual mirror, by package
# lists of its own, so the system's stay as they are.
unpack_current_etcd() {
  local folder=$PWD/build/tools/current mirror
  [ ! -x "$folder/usr/bin/etcd" ] || return 0
  echo "Unpacking a current etcd under build/tools/current" >&2
  as_root apt-get update -qq
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  mkdir -p "$folder/apt/lists/partial"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror forky main" \
    >"$folder/apt/sources.list"
  local own=(-o "Dir::Etc::SourceList=$folder/apt/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$folder/apt/lists" -o "Dir::Cache=$folder/apt")
  apt-get update -qq -o APT::Sandbox::User="$(id -un)" "${own[@]}"
  unpack_into "$folder" "${own[@]}" etcd-client etcd-server
  rm -r "$folder/apt"
}

# Leaves PostgreSQL and PgBouncer under build/tools/postgres, and installs the libraries that they need.
unpack_postgres() {
  local folder=build/tools/postgres
  install_packages libc-ares2 libevent-2.1-7 libicu72 libldap-2.5-0 liblz4-1 libpam0g libpq5 libsystemd0 libxml2 tzdata
  [ ! -d $folder ] || return 0
  echo "Unpacking PostgreSQL under $folder" >&2
  as_root apt-get update -qq
  unpack_into $folder.new postgresql-15 postgresql-client-15 pgbouncer
  rm -r $folder.new/usr/lib/postgresql/15/lib/bitcode $folder.new/usr/share/{doc,locale}
  mv $folder.new $folder
}

unpack_etcd() { unpack_service etcd etcd-client etcd-server; }
unpack_promtool() { unpack_service promtool prometheus; }
unpack_redis() { unpack_service redis-server redis-server redis-tools; }

# Leaves the dashboard's checkers in node_modules. Debian's npm conflicts with other builds of
# Node.js, so it is installed only where there is none.
install_node_modules() {
  command -v npm >/dev/null || install_packages npm
  [ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --no-audit --no-fund >&2
}
