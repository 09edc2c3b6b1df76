# shellcheck shell=bash
# What `run` and `platforms` share. Each sets $scratch to a folder that it removes at the end.
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
checkout=$PWD
export PIP_DISABLE_PIP_VERSION_CHECK=1
unset PYTHONPATH PYTEST_ADDOPTS HERRING_PORTABLE HERRING_SANITIZE HERRING_SYMBOLS # these would change what is tested
unset PYTHONDONTWRITEBYTECODE # the tests start Python a few thousand times

# Runs `pip` with the arguments that follow, on groups of requirements such as "dependencies test".
pip_with() {
    local groups listed
    read -ra groups <<<"$1"
    listed=$(python "$checkout/.ci/requirements.py" "${groups[@]}")
    python -m pip "${@:2}" --quiet --only-binary :all: --requirement <(echo "$listed")
}

enter_new_environment() {
    local python=$1 folder=$2
    "$python" -m venv "$folder"
    # shellcheck source=/dev/null
    source "$folder/bin/activate"
}

# Cython's C is the same for every Python, platform and build switch, so the first caller makes it for all.
# shellcheck disable=SC2154
generate_c() (
    exec 9>"$scratch/generated.lock"
    flock 9
    [ ! -d "$scratch/generated" ] || return 0
    copy_sources "$scratch/generating"
    enter_new_environment python3 "$scratch/cython"
    pip_with build install
    cd "$scratch/generating" || exit
    python setup.py --quiet --version >/dev/null
    # Each build installs Cython anew, whose own files would then make this C look out of date.
    find build/cython -name "*.c" -exec touch --date tomorrow {} +
    mv "$scratch/generating" "$scratch/generated"
)

copy_sources() {
    mkdir -p "$1"
    git ls-files -z --cached --others --exclude-standard | xargs -0 cp --parents --target-directory "$1"
}

# Fails if one of the names is not in the list.
check_names() {
    local known=$1 name
    for name in "${@:2}"; do
        if [[ " $known " != *" $name "* ]]; then
            echo "There is no $name; choose from: $known" >&2
            exit 2
        fi
    done
}
