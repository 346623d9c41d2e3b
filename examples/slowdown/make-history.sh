#!/bin/sh
# Makes a repository in the folder $1. One of its 40 commits slows bench.py down.
set -eu
git init -q "$1" && cd "$1"
commit() { git add -A && git -c user.name=example -c user.email=example@example.org commit -qm "$1"; }

cat >words.py <<'END'
STOP = {f"stop{i}" for i in range(40)}


def count(words):
    return sum(word not in STOP for word in words)
END
cat >bench.py <<'END'
import time
import words

text = [f"word{i}" for i in range(200_000)]
start = time.process_time()
words.count(text)
print(f"took {1000 * (time.process_time() - start):.1f} ms")
END
echo __pycache__ >.gitignore
commit "Count words" && git tag v1.0

for i in $(seq 40); do
    printf '\n\ndef longer_than_%s(words):\n    return [w for w in words if len(w) > %s]\n' "$i" "$i" >>words.py
    if [ "$i" = 23 ]; then
        sed '1s/{\(f.*\)}$/[\1]/' words.py >new && mv new words.py
    fi
    commit "Add a filter for $i letters"
done
