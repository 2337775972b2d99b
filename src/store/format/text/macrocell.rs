//! Macrocell: a quadtree, a node to a line. It is never expanded.

use super::form::{TextForm, TextOut};
use super::golly::{Translation, is_alive};
use super::reader::{Line, after};
use super::sample::Sample;
use super::state::ParseState;
use crate::base::{Error, Point, Result, bits, quote, say};
use crate::step::sparse::{EMPTY, LEAF_LEVEL, Node, NodeId, Tree, TreeBuilder};
use crate::store::board::Pattern;
use bytesize::ByteSize;
use std::io::Write;
use std::sync::Arc;

/// The highest level. A pattern's cells must still lie within 2^63 of (0, 0).
const DEEPEST: i64 = 120;

/// The square that a line defines. Files from Golly's many-state algorithms build even their leaves from nodes.
#[derive(Clone, Copy)]
enum Definition {
    Small(u64),
    Node(NodeId),
}

/// One line of the file.
struct Square {
    level: u8,
    definition: Definition,
    /// Whether a later line refers to this one.
    is_used: bool,
}

pub(crate) const TEXT: TextForm =
    TextForm { is_like: |sample| is_heading(sample.first_line()), read, write, least_bytes: |_, _| 0 };

/// Returns whether a line starts a file. Golly writes `[M2]`, and Tomas Rokicki's earlier `hlife` wrote `[M1]`.
fn is_heading(line: &str) -> bool {
    ["[M1]", "[M2]"].iter().any(|mark| after(line, mark).is_some())
}

fn read(state: &mut ParseState, _sample: &Sample) -> Result<Pattern> {
    let memory = state.file.memory;
    state.info.position = Some(Point::ZERO);
    let mut builder = TreeBuilder::new(memory);
    let mut squares: Vec<Square> = Vec::new();
    while let Some(line) = state.text.full_line()? {
        let content = line.trimmed();
        if let Some(generation) =
            after(content, "#G").filter(|rest| rest.trim_start().starts_with(|c: char| !c.is_alphabetic()))
        {
            state.read_generation(&line, generation)?;
        } else if content.starts_with("#FRAME") {
            return Err(line.error(content, "this is a timeline of many patterns; save one frame from Golly"));
        } else if content.starts_with('#') {
            state.read_comment(&line)?;
        } else if is_heading(content) {
            if !squares.is_empty() {
                state.diagnostics.trailer(&line);
                state.read_trailers()?;
            }
        } else if content.starts_with(['.', '*', '$']) {
            let definition = Definition::Node(builder.add(Node::Leaf(read_leaf(&line)?))?);
            squares.push(Square { level: LEAF_LEVEL, definition, is_used: false });
            if !line.is_ended {
                state.diagnostics.ends_early(format_args!("line {} has no end", line.number));
            }
        } else {
            let square = read_node(&line, &mut squares, state.has_marks, &mut builder)?;
            squares.push(square);
        }
        if size_of_val(&*squares) as u64 > memory {
            let message =
                say!["there are more nodes than fit the " (ByteSize(memory)) " allowed"; "raise " Memory];
            return Err(Error::out_of_memory(message).within(format_args!("line {}", line.number)));
        }
    }
    let (level, root) = match squares.pop() {
        Some(Square { level, definition: Definition::Node(root), .. }) => (level, root),
        Some(Square { level, definition: Definition::Small(cells), .. }) => {
            (LEAF_LEVEL, builder.add(Node::Leaf(cells << (9 * (4 - (1 << level) / 2))))?)
        }
        None => (LEAF_LEVEL, EMPTY),
    };
    if let Some(unused) = squares.iter().position(|square| !square.is_used) {
        let node = format!("node {}", unused + 1);
        state.diagnostics.ends_early(format_args!("{node} is no part of the last"));
        state.diagnostics.leave_out(node);
    }
    state.take_golly_background();
    let tree = builder.finish(root, level)?;
    Ok(Pattern { info: state.info, bounds: tree.bounds()?, spans: Arc::new(tree) })
}

fn read_leaf(line: &Line) -> Result<u64> {
    let mut cells = 0;
    let mut x = 0;
    let mut y = 0;
    for cell in line.trimmed().matches(|_| true) {
        match cell {
            "$" => (x, y) = (0, y + 1),
            "." | "*" if x < 8 && y < 8 => {
                (cells, x) = (cells | u64::from(cell == "*") << (8 * y + x), x + 1)
            }
            "." | "*" => return Err(line.error(cell, "a leaf has only 8 rows of 8 cells")),
            _ => {
                return Err(
                    line.error(cell, format_args!("expected `.`, `*` or `$`, but found {}", quote(cell)))
                );
            }
        }
    }
    Ok(cells)
}

fn read_node(
    line: &Line,
    earlier: &mut [Square],
    has_marks: bool,
    builder: &mut TreeBuilder,
) -> Result<Square> {
    let [level, nw, ne, sw, se] = line.trimmed().split_whitespace().take(6).collect::<Vec<_>>()[..] else {
        let cut = if line.is_ended { "" } else { "; the file may be cut short" };
        return Err(
            line.error(line.trimmed(), format_args!("expected a leaf, or a level and four nodes{cut}"))
        );
    };
    let level = u8::try_from(line.number(level, DEEPEST)?)
        .ok()
        .filter(|level| *level > 0)
        .ok_or_else(|| line.error(level, "a level starts at 1"))?;
    let mut cells = 0;
    let mut quarters = [EMPTY; 4];
    for (i, part) in [nw, ne, sw, se].into_iter().enumerate() {
        let number = line.number(part, i64::MAX)?;
        let square =
            match usize::try_from(number).ok().and_then(|number| earlier.get_mut(number.checked_sub(1)?)) {
                _ if number == 0 => continue,
                _ if level == 1 => {
                    let is_alive = is_alive(number.try_into().unwrap_or(u8::MAX), has_marks);
                    Definition::Small(is_alive.map_err(|fault| line.error(part, fault))?.into())
                }
                Some(square) if square.level + 1 == level => {
                    square.is_used = true;
                    square.definition
                }
                Some(Square { level: own, .. }) => {
                    return Err(line.error(
                        part,
                        format_args!("node {number} has level {own}, but a level of {} is needed", level - 1),
                    ));
                }
                None => return Err(line.error(part, format_args!("node {number} has not been defined"))),
            };
        match square {
            Definition::Small(small) => cells |= small << ((i % 2 + 8 * (i / 2)) << (level - 1)),
            Definition::Node(id) => quarters[i] = id,
        }
    }
    let definition = match level {
        ..LEAF_LEVEL => Definition::Small(cells),
        LEAF_LEVEL => Definition::Node(builder.add(Node::Leaf(cells))?),
        _ => Definition::Node(builder.add(Node::Branch(level, quarters))?),
    };
    Ok(Square { level, definition, is_used: false })
}

fn write(TextOut { board, comments, context, out }: &mut TextOut<'_>) -> Result<()> {
    let Translation { rule, corner, blank } = Translation::of(board)?;
    writeln!(out, "[M2] (rowlife)\n#R {rule}")?;
    if board.info.generation > 0 {
        writeln!(out, "#G {}", board.info.generation)?;
    }
    comments.write_hashed(out)?;
    board.with_tree(blank, corner, context, |tree| {
        Writer { tree, lines: vec![0; tree.nodes.len()], count: 0, out }.node(tree.root).map(drop)
    })
}

struct Writer<'a, W> {
    tree: &'a Tree,
    /// Each node's number in the file, or 0 if it has not been written.
    lines: Vec<NodeId>,
    count: NodeId,
    out: W,
}

impl<W: Write> Writer<'_, W> {
    fn node(&mut self, id: NodeId) -> Result<NodeId> {
        if id == EMPTY || self.lines[id as usize] != 0 {
            return Ok(self.lines[id as usize]);
        }
        match self.tree.nodes[id as usize] {
            Node::Leaf(cells) => {
                let mut text = Vec::new();
                for row in &cells.to_le_bytes()[..8 - cells.leading_zeros() as usize / 8] {
                    let start = text.len();
                    text.resize(start + 8 - row.leading_zeros() as usize, b'.');
                    bits::ones(u64::from(*row)).for_each(|x| text[start + x] = b'*');
                    text.push(b'$');
                }
                text.push(b'\n');
                self.out.write_all(&text)?;
            }
            Node::Branch(level, [nw, ne, sw, se]) => {
                let [nw, ne, sw, se] = [self.node(nw)?, self.node(ne)?, self.node(sw)?, self.node(se)?];
                writeln!(self.out, "{level} {nw} {ne} {sw} {se}")?;
            }
        }
        self.count += 1;
        self.lines[id as usize] = self.count;
        Ok(self.count)
    }
}
