#!/usr/bin/env bash
# Times the command as a whole process beside the programs of benches/peers. Needs hyperfine and GNU time.
#
#   benches/command.sh WORLD [SCRATCH]
#
# WORLD must be from 1.18 or later, with zlib chunks. Edits run on copies in SCRATCH, which is in
# memory unless it is named. Name a folder on a disk to count syncing too.
set -euo pipefail
world=$(realpath "$1")
scratch=$(mktemp -d -p "${2:-/dev/shm}")
trap 'rm -rf "$scratch"' EXIT
cd "$(dirname "$0")/.."
cargo build --quiet --release
cargo build --quiet --release --manifest-path benches/peers/Cargo.toml
PATH=$PWD/target/release:$PWD/benches/peers/target/release:$PATH
cd "$scratch"
ln -s "$world" world

# Prints each command's median in milliseconds. A search that finds nothing exits with 1.
medians() {
    hyperfine --shell none --ignore-failure --warmup 3 --min-runs 15 --max-runs 60 --export-csv times.csv "$@" >/dev/null 2>&1
    awk -F, 'NR > 1 { median = $(NF - 4); sub(/,[0-9][-0-9.,e]*$/, ""); printf "%8.1f  %s\n", 1000 * median, $0 }' times.csv
}

medians 'programs floor world' 'programs count world' \
    'nbtkit get InhabitedTime world --count -j'{1,2,'1 --peek'} \
    'nbtkit get DataVersion world --count -j1'{,' --peek'} \
    'nbtkit find '{minecraft:elytra,'minecraft:stone --count','-i elytra'}' world -j1' \
    "nbtkit get '..{id:\"minecraft:chest\"}' world --count -j1" 'nbtkit get ..id world --count -j1' \
    'nbtkit check world -j1' 'nbtkit du world -j1' 'nbtkit diff world world -j1' 'nbtkit show world -j1' \
    'nbtkit get Data.LevelName world/level.dat'

if [ -d world/region ]; then
    ours=$(nbtkit blocks world/region | awk '{ sum += $1 } END { print sum }')
    echo "$ours blocks; fastanvil counts $(programs blocks world/region)"
    medians 'programs floor world/region' 'programs blocks world/region' \
        'nbtkit blocks world/region -j1'{,' --only spawner',' --only *diamond_ore',' --states',' --by y'} \
        'nbtkit check world/region -j1' 'nbtkit replace stone granite world/region -j1'
fi

programs schematic large.schem >/dev/null
command time -f '%e s and %M KiB to count the blocks of a schematic of 200 MB' nbtkit blocks large.schem >/dev/null
rm large.schem

if [ -d world/entities ]; then
    medians 'programs floor world/entities' 'programs count world/entities' \
        'nbtkit get InhabitedTime world/entities --count -j1'
fi

# One chunk in a hundred, spread over the world, gets a time that no other has.
cp -RL world marked
chmod -R u+w marked
nbtkit get InhabitedTime marked | awk -F'[\t:]' 'NR % 100 == 0 { print $1, $2 }' | while read -r file chunk; do
    nbtkit set InhabitedTime -1 "$file" --chunk "$chunk" --write >/dev/null
done
# The first prune deletes those chunks alone, and so copies nearly every byte. The second deletes most.
prune='nbtkit prune copy --margin 0 --write --no-backup --inhabited-below'
medians --prepare "sh -c 'rm -rf copy saved; cp -R marked copy; sync -f copy'" \
    'programs set copy 777' 'nbtkit set InhabitedTime 777 copy --write -j'{1,2} \
    'nbtkit set InhabitedTime 777 copy --write --backup saved -j'{1,2} \
    "nbtkit set InhabitedTime 777 copy --where '.=-1' --write -j1" \
    "sh -c 'cp -R marked saved; sync saved/*/*.mca'" "$prune 0 -j"{1,2} "$prune 1 -j1"

for edit in : 'programs set copy 777' 'nbtkit set InhabitedTime 777 copy --write'; do
    rm -rf copy
    cp -R marked copy
    $edit >/dev/null
    echo "$(find copy -name '*.mca' -exec cat {} + | wc -c) bytes of regions after: $edit"
done
