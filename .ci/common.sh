# shellcheck shell=bash
# What `run` and `platforms` share.
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
checkout=$PWD
export PIP_DISABLE_PIP_VERSION_CHECK=1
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

# Fills build/cython. That C is the same for every Python, platform and build switch, so all builds share it.
generate_c() {
    pip_with build install
    python setup.py --quiet --version >/dev/null
}

# The files keep their times, so that Cython sees that its C is up to date.
copy_sources() {
    mkdir "$1"
    { git ls-files -z --cached --others --exclude-standard && find build/cython -type f -print0; } |
        xargs -0 cp --parents --preserve=timestamps --target-directory "$1"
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
