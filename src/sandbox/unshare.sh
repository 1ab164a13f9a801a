# Builds a sandbox's root as bubblewrap would. It runs as root of new namespaces, followed by calls
# to these functions. `root` is an empty folder.
set -e

begin() {
  mount -t tmpfs -o mode=755,nosuid,nodev tmpfs "$root"
  mkdir "$root/proc" "$root/dev"
  mount -t proc -o nosuid,nodev,noexec proc "$root/proc"
  # Under a root harness, owning these is enough to write to them.
  for name in sys sysrq-trigger irq bus; do
    if [ -e "$root/proc/$name" ]; then mount --bind -o ro "$root/proc/$name" "$root/proc/$name"; fi
  done
  make_devices
  # Only a new network has its loopback down, and only there may it be raised.
  ip link set lo up 2>/dev/null || :
}

make_devices() {
  mount -t tmpfs -o mode=755,nosuid tmpfs "$root/dev"
  for name in null zero full random urandom tty; do
    : >"$root/dev/$name"
    mount --bind "/dev/$name" "$root/dev/$name"
  done
  mkdir "$root/dev/pts" "$root/dev/shm"
  mount -t devpts -o newinstance,ptmxmode=0666,mode=620,nosuid,noexec devpts "$root/dev/pts"
  ln -s pts/ptmx /proc/self/fd "$root/dev"
  ln -s /proc/self/fd/0 "$root/dev/stdin"
  ln -s /proc/self/fd/1 "$root/dev/stdout"
  ln -s /proc/self/fd/2 "$root/dev/stderr"
}

show() {
  if [ -d "$1" ]; then
    [ -d "$root$2" ] || mkdir -p "$root$2"
  elif [ ! -e "$root$2" ]; then
    mkdir -p "$root${2%/*}"
    : >"$root$2"
  fi
  mount --rbind "$1" "$root$2"
}

link() {
  [ -d "$root${2%/*}" ] || mkdir -p "$root${2%/*}"
  ln -sfn -- "$1" "$root$2"
}

blank() {
  mkdir -p "$root$1"
  mount -t tmpfs -o mode=755,nosuid,nodev tmpfs "$root$1"
}

seal() {
  mount -o remount,bind,ro,nosuid,nodev "$root$1"
}

# The second user namespace has no power over these mounts, and its user is not root.
enter() {
  cd "$root"
  pivot_root . .
  umount -l .
  cd /
  unset OLDPWD
  exec setpriv --no-new-privs unshare --map-user="$1" --map-group="$1" setsid /bin/sh
}
