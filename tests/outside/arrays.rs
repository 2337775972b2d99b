use crate::support::Folder;

const PYTHON: &str = "/usr/bin/python3";

#[test]
#[ignore = "needs Debian's python3-numpy"]
fn numpy_reads_what_we_write_and_the_reverse() {
    let folder = Folder::new();
    let digest = &folder.json("rowlife new a.npy --size 77x30 --soup 0.4")["digest"];
    folder.run("rowlife convert a.npy a.raw");
    folder.write(
        "a.py",
        "
import json
import numpy as np
a = np.load('a.npy')
assert a.dtype == np.uint8 and (a == np.fromfile('a.raw', np.uint8).reshape(30, 77)).all()
for i, kind in enumerate(['?', 'i1', '>i2', '<u4', '>i8', 'f2', '>f4', 'f8']):
    with open(f'b{i}.npy', 'wb') as file:
        np.lib.format.write_array(file, a.astype(kind, order='CF'[i // 2 % 2]), (1 + i % 3, 0))
np.savetxt('b8.txt', a)
np.savetxt('b9.csv', a, '%d', ',')
np.save('ba.npy', 255 * a[None])
np.set_printoptions(threshold=a.size)
lists = [json.dumps(a.tolist()), json.dumps(a.astype(bool).tolist(), indent=2), str(a.tolist())]
for i, text in enumerate(lists + [show(a.astype(kind)) for show in (str, repr) for kind in '?Bf']):
    open(f'bt{i}.txt', 'w').write(text)
",
    );
    folder.run(&format!("{PYTHON} a.py"));
    let written: Vec<_> = folder.names().into_iter().filter(|name| name.starts_with('b')).collect();
    assert_eq!(written.len(), 20);
    written.iter().for_each(|name| {
        assert_eq!(&folder.json(&format!("rowlife info {name}"))["digest"], digest, "{name}")
    });
}

#[test]
#[ignore = "needs Debian's python3-numpy"]
fn the_reader_in_the_format_note_works() {
    let (folder, note) = (Folder::new(), include_str!("../../notes/board-format.md"));
    folder.run("rowlife new soup.board --size 1001x5000 --soup 0.4; rowlife convert soup.board soup.npy");
    let example = note.split("```python\n").nth(1).unwrap().split("```").next().unwrap();
    folder.write("a.py", format!("{example}\nassert all((row(y) == cells).all() for y, cells in enumerate(np.load('soup.npy')))\nprint('equal')"));
    assert!(folder.run(&format!("{PYTHON} a.py")).ends_with("equal\n"));
}

#[test]
#[ignore = "needs Debian's netpbm"]
fn netpbm_reads_what_we_write_and_the_reverse() {
    let folder = Folder::new();
    let made = folder.json("rowlife new a.pbm --size 77x30 --soup 0.4");
    assert_eq!(folder.json("pnmtoplainpnm a.pbm | rowlife info -")["digest"], made["digest"]);
    assert_eq!(folder.json("pamflip -lr a.pbm | pamflip -lr | rowlife info -")["digest"], made["digest"]);
    assert_eq!(folder.json("pbmmake -black 13 3 | rowlife info -")["population"], 39);
    for image in [
        "pamdepth 255",
        "pamdepth 999 | pnmtoplainpnm",
        "ppmtoppm",
        "pnmtopng",
        "pnmtopng -interlace",
        "ppmtoppm | ppmchange white red | pnmtopng",
    ] {
        let read = folder.json(&format!("cat a.pbm | {image} | rowlife info - --alive black"));
        assert_eq!(read["digest"], made["digest"], "{image}");
    }
}
