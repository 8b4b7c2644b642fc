# Sourced by the scripts: gets Debian packages without starting a service.

build_packages=(
  ca-certificates g++ cmake ninja-build mold pkg-config
  libcaf-dev libmsgpack-cxx-dev libspdlog-dev catch2 libboost-dev libabsl-dev
  libsqlite3-dev libcurl4-openssl-dev libssl-dev libzstd-dev libxxhash-dev libcpp-httplib-dev
  libtomlplusplus-dev libcli11-dev nlohmann-json3-dev prometheus-cpp-dev libjemalloc-dev
  libsodium-dev
)
test_packages=(clang-format-16 clang-tidy-16 librapidcheck-dev liblemon-dev libcpp-jwt-dev curl openssl)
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

# unpack_service <program> <packages>...: leaves the packages' programs in build/tools/usr/bin,
# unless the named one is there. Installing them would start a system service.
unpack_service() {
  [ ! -x "build/tools/usr/bin/$1" ] || return 0
  shift
  echo "Unpacking $* under build/tools" >&2
  as_root apt-get update -qq
  mkdir -p build/tools
  (
    cd build/tools
    apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$@"
    for archive in *.deb; do dpkg-deb -x "$archive" . && rm "$archive"; done
  )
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
