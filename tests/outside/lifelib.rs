use crate::support::Folder;

const CHECK: &str = "
import json, subprocess, sys
import lifelib

tree = lifelib.load_rules(sys.argv[1]).lifetree()
whole = 0
objects = json.load(open('census.json'))['objects']
for found in objects:
    code = found['apgcode']
    pattern = tree.pattern(code)
    assert (pattern.apgcode, pattern.period) == (code, found['period']), found
    if not sys.argv[1].endswith('h'):
        assert sorted(map(abs, pattern.displacement), reverse=True) == found['displacement'], found
    # An example's box may have parts of its neighbours.
    text = subprocess.check_output(['rowlife', 'convert', 'ash.board', '-', '--to', 'rle', '--region=' + found['example']])
    cells = ''.join(line for line in text.decode().splitlines() if line[0] not in '#x')
    example = tree.pattern(cells)
    if any(example.population == pattern[phase].population for phase in range(found['period'])):
        assert example.apgcode == code, found
        whole += 1
print(whole, len(objects))
";

/// Has lifelib check the objects that a soup leaves, of which there should be some number of kinds.
fn check_ash(soup: &str, rule: &str, least_kinds: u64) {
    let folder = Folder::new();
    folder.run(&format!("rowlife run {soup} --rule {rule} --edges wrap -n 3000 -o ash.board"));
    folder.run("rowlife census ash.board --json > census.json");
    let [whole, all] = two_counts(&folder, CHECK, rule);
    assert!(all > least_kinds && 10 * whole > 9 * all, "{whole} of {all}");
}

#[test]
#[ignore = "needs python-lifelib, in the Python that LIFELIB_PYTHON names"]
fn lifelib_gives_every_object_in_some_ash_the_same_apgcode() {
    check_ash("--soup 0.5 --size 8192", "b3s23", 40);
    check_ash("--soup 0.3 --size 2048", "b2s34h", 10);
}

/// Cuts the collections that it is given into parts that repeat, and has a census taken of each in several phases and places.
const COLLECTIONS: &str = r"
import json, math, random, subprocess, sys
import lifelib

LIMIT = 256
tree = lifelib.load_rules('b3s23').lifetree()
random.seed(1)

def period_of(pattern):
    later = pattern
    for period in range(1, LIMIT + 1):
        later = later[1]
        if later.empty() or max(later.bounding_box[2:]) > LIMIT:
            return 0
        if later.digest() == pattern.digest():
            return period
    return 0

def parts_of(path):
    text = subprocess.check_output(['rowlife', 'convert', path, '-', '--to', 'rle'], text=True)
    if 'rule = B3/S23\n' in text:
        whole = tree.pattern(''.join(line for line in text.splitlines() if line[0] not in '#x'))
        yield whole
        for side in (7, 13, 25):
            yield from whole.components(tree.pattern(f'{side}o$' * side + '!')(-(side // 2), -(side // 2)))

def census(pattern):
    # The pattern lies across a corner at which the work is cut.
    left, top, width, height = pattern.bounding_box
    open('part.rle', 'w').write(pattern.rle_string())
    paste = f'part.rle@{2048 - random.randrange(width)},{512 - random.randrange(height)}'
    board = ['--soup', '0', '--size', '2400x800', '--paste', paste]
    found = json.loads(subprocess.check_output(['rowlife', 'census', *board, '--json']))
    assert (found['unsettled_cells'], found['notes']) == (0, []), (pattern.rle_string(), paste, found)
    assert sum(kind['cells'] for kind in found['objects']) == pattern.population, (pattern.rle_string(), paste)
    return {kind['apgcode']: kind['count'] for kind in found['objects']}

parts = {part.digest(): part for path in sys.argv[1:] for part in parts_of(path)}
repeating = {part.apgcode: (part, period) for part in parts.values() if (period := period_of(part)) > 2}
single = 0
for code, (part, period) in repeating.items():
    counts, *others = (census(part[phase]) for phase in (0, period // 2, period - 1))
    assert others == [counts, counts], (code, counts, others)
    if sum(counts.values()) == 1:
        assert list(counts) == [code], (code, counts)
        single += 1
    else:
        objects = [tree.pattern(code) for code in counts]
        assert [found.apgcode for found in objects] == list(counts), (code, counts)
        assert math.lcm(*(found.period for found in objects)) % period == 0, (code, counts)
print(single, len(repeating))
";

#[test]
#[ignore = "needs Golly's patterns, and python-lifelib in the Python that LIFELIB_PYTHON names"]
fn gollys_oscillators_and_spaceships_get_lifelibs_apgcodes_in_several_phases() {
    let files =
        "/usr/share/golly/Patterns/Life/Oscillators/*.rle /usr/share/golly/Patterns/Life/Spaceships/*.rle";
    let [single, all] = two_counts(&Folder::new(), COLLECTIONS, files);
    assert!(all > 2000 && 5 * single > 4 * all, "{single} of {all}");
}

/// Runs a script, and returns the two numbers that it prints last.
fn two_counts(folder: &Folder, script: &str, arguments: &str) -> [u64; 2] {
    folder.write("check.py", script);
    let printed = folder.run(&format!("\"$LIFELIB_PYTHON\" check.py {arguments}"));
    let counts = printed.lines().last().unwrap().split_once(' ').unwrap();
    [counts.0, counts.1].map(|count| count.parse().unwrap())
}
