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
    folder.write("check.py", CHECK);
    folder.run(&format!("rowlife run {soup} --rule {rule} --edges wrap -n 3000 -o ash.board"));
    folder.run("rowlife census ash.board --json > census.json");
    let printed = folder.run(&format!("\"$LIFELIB_PYTHON\" check.py {rule}"));
    let counts: Vec<u64> =
        printed.lines().last().unwrap().split(' ').map(|count| count.parse().unwrap()).collect();
    assert!(counts[1] > least_kinds && 10 * counts[0] > 9 * counts[1], "{counts:?}");
}

#[test]
#[ignore = "needs python-lifelib, in the Python that LIFELIB_PYTHON names"]
fn lifelib_gives_every_object_in_some_ash_the_same_apgcode() {
    check_ash("--soup 0.5 --size 8192", "b3s23", 40);
    check_ash("--soup 0.3 --size 2048", "b2s34h", 10);
}
