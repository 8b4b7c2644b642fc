# Sourced by the scripts: gets Debian packages without starting a service.

build_packages=(
  ca-certificates g++ cmake ninja-build mold pkg-config
  libcaf-dev libmsgpack-cxx-dev libspdlog-dev catch2 libboost-dev libabsl-dev
  libsqlite3-dev libcurl4-openssl-dev libssl-dev libzstd-dev libxxhash-dev libcpp-httplib-dev
  libtomlplusplus-dev libcli11-dev nlohmann-json3-dev prometheus-cpp-dev
)
test_packages=(clang-format-16 clang-tidy-16 librapidcheck-dev liblemon-dev libcpp-jwt-dev curl openssl)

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

# Leaves etcd and etcdctl in build/tools/usr/bin. Installing them would start a system service.
unpack_etcd() {
  [ ! -x build/tools/usr/bin/etcd ] || return 0
  echo "Unpacking etcd under build/tools" >&2
  as_root apt-get update -qq
  mkdir -p build/tools
  (
    cd build/tools
    apt-get download -qq -o APT::Sandbox::User="$(id -un)" etcd-client etcd-server
    for archive in etcd-*.deb; do dpkg-deb -x "$archive" . && rm "$archive"; done
  )
}
