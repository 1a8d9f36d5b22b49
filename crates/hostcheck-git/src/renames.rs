use std::cmp::{Ordering, Reverse};
use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use gix::objs::Kind;

use crate::error::Result;
use crate::lines::lines;
use crate::{Change, Entry, EntryKind, Repository, TreeEntry, parallel};

/// Git's threshold, in percent.
const LEAST_SIMILARITY: u8 = 50;
/// Files past these sizes, one by one and together for each side, are paired only when equal.
const LARGEST_FILE: u64 = 8 << 20;
const MOST_BYTES: u64 = 256 << 20;
/// A piece in more removed files than this, such as a licence line, suggests none of them.
const COMMON_PIECE: usize = 32;
/// How many of the suggested files each added file is compared with.
const CANDIDATES: usize = 8;
const PIECE_BYTES: usize = 64;

/// A removed file and the added file that it became.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rename {
    /// The file in the older tree.
    pub from: TreeEntry,
    /// The file in the newer tree.
    pub to: TreeEntry,
    /// How much of the larger one is in both, in percent. Only equal blobs have 100.
    pub similarity: u8,
}

impl Repository {
    /// Pairs removed with added files among the changes between two commits, sorted by new path.
    ///
    /// Equal blobs pair first, then files that share at least half of their text, whatever its
    /// indentation and line ends. Of equally good pairs, one that keeps the file's name wins.
    pub fn renames(&self, changes: &[Change]) -> Result<Vec<Rename>> {
        let side = |pick: fn(&Change) -> [Option<Entry>; 2]| -> Vec<_> {
            let only_here = |change: &Change| match pick(change) {
                [Some(entry), None] if entry.kind.is_blob() => {
                    let path = change.path.clone();
                    Some(Some(TreeEntry { path, entry }))
                }
                _ => None,
            };
            changes.iter().filter_map(only_here).collect()
        };
        let mut pairing = Pairing {
            removed: side(|change| [change.old, change.new]),
            added: side(|change| [change.new, change.old]),
            renames: Vec::new(),
        };
        pairing.pair_equal(true);
        pairing.pair_equal(false);
        pairing.pair_similar(self)?;
        pairing.renames.sort_by(|a, b| a.to.path.cmp(&b.to.path));
        Ok(pairing.renames)
    }
}

/// A file leaves its list, though not its place, when it is paired.
struct Pairing {
    removed: Vec<Option<TreeEntry>>,
    added: Vec<Option<TreeEntry>>,
    renames: Vec<Rename>,
}

fn unpaired(files: &[Option<TreeEntry>]) -> impl Iterator<Item = (usize, &TreeEntry)> {
    let places = files.iter().enumerate();
    places.filter_map(|(index, file)| Some((index, file.as_ref()?)))
}

impl Pairing {
    fn pair(&mut self, from: usize, to: usize, similarity: u8) {
        if self.added[to].is_some()
            && let Some(from) = self.removed[from].take()
            && let Some(to) = self.added[to].take()
        {
            self.renames.push(Rename {
                from,
                to,
                similarity,
            });
        }
    }

    fn pair_equal(&mut self, same_name: bool) {
        let key = |TreeEntry { path, entry }: &TreeEntry| {
            let name = same_name.then(|| path.file_name().to_vec());
            (entry.id, entry.kind == EntryKind::Symlink, name)
        };
        let mut waiting: HashMap<_, VecDeque<_>> = HashMap::new();
        for (from, file) in unpaired(&self.removed) {
            waiting.entry(key(file)).or_default().push_back(from);
        }
        let pairs: Vec<_> = unpaired(&self.added)
            .filter_map(|(to, file)| Some((waiting.get_mut(&key(file))?.pop_front()?, to)))
            .collect();
        for (from, to) in pairs {
            self.pair(from, to, 100);
        }
    }

    fn pair_similar(&mut self, repo: &Repository) -> Result<()> {
        if unpaired(&self.removed).next().is_none() || unpaired(&self.added).next().is_none() {
            return Ok(());
        }
        let (removed, added) = (
            Sketch::all(repo, &self.removed)?,
            Sketch::all(repo, &self.added)?,
        );
        let index = Index::of(&removed);
        let scored = parallel::map(&added, |to| {
            let candidates = index.candidates(to).into_iter().map(|at| &removed[at]);
            let scored = candidates.map(|from| {
                let rank = (Reverse(from.similarity(to)), from.name != to.name);
                (rank, from.place, to.place)
            });
            Ok(scored.collect::<Vec<_>>())
        })?;
        let mut scored = scored.concat();
        scored.sort_unstable();
        for ((Reverse(similarity), _), from, to) in scored {
            if similarity >= LEAST_SIMILARITY {
                self.pair(from, to, similarity);
            }
        }
        Ok(())
    }
}

/// A file as the hashes of its name and of short pieces of its lines.
struct Sketch {
    place: usize,
    name: u64,
    /// Each piece's hash and length, sorted.
    pieces: Vec<(u64, u8)>,
    bytes: usize,
}

impl Sketch {
    fn all(repo: &Repository, files: &[Option<TreeEntry>]) -> Result<Vec<Self>> {
        let (mut chosen, mut total) = (Vec::new(), 0);
        for (place, file) in unpaired(files).filter(|(_, file)| file.entry.kind.is_file()) {
            let size = repo.blob_size(file.entry.id)?;
            if size <= LARGEST_FILE && total + size <= MOST_BYTES {
                total += size;
                chosen.push((place, file));
            }
        }
        parallel::map(&chosen, |&(place, file)| {
            repo.objects().read(file.entry.id, Kind::Blob, |text| {
                let pieces = lines(text).flat_map(|line| line.trim_ascii().chunks(PIECE_BYTES));
                let mut pieces: Vec<_> = pieces.map(|p| (hash(p), p.len() as u8)).collect();
                pieces.sort_unstable();
                Ok(Self {
                    place,
                    name: hash(file.path.file_name()),
                    bytes: pieces.iter().map(|piece| usize::from(piece.1)).sum(),
                    pieces,
                })
            })
        })
    }

    fn distinct_pieces(&self) -> impl Iterator<Item = (u64, u8)> {
        self.pieces.chunk_by(|a, b| a == b).map(|run| run[0])
    }

    fn similarity(&self, other: &Self) -> u8 {
        let (mut ours, mut theirs, mut shared) = (0, 0, 0);
        while let (Some(a), Some(b)) = (self.pieces.get(ours), other.pieces.get(theirs)) {
            let order = a.cmp(b);
            shared += if order == Ordering::Equal {
                usize::from(a.1)
            } else {
                0
            };
            ours += usize::from(order.is_le());
            theirs += usize::from(order.is_ge());
        }
        (shared * 100 / self.bytes.max(other.bytes).max(1)).min(99) as u8
    }
}

/// The removed files by their pieces and names, so that not every pair has to be compared.
struct Index(HashMap<u64, Vec<usize>>);

impl Index {
    fn of(sketches: &[Sketch]) -> Self {
        let mut holders: HashMap<_, Vec<_>> = HashMap::new();
        for (at, sketch) in sketches.iter().enumerate() {
            let pieces = sketch.distinct_pieces().map(|piece| piece.0);
            for key in pieces.chain([sketch.name]) {
                holders.entry(key).or_default().push(at);
            }
        }
        holders.retain(|_, holders| holders.len() <= COMMON_PIECE);
        Self(holders)
    }

    fn candidates(&self, sketch: &Sketch) -> Vec<usize> {
        let mut shared: HashMap<usize, usize> = HashMap::new();
        for (key, weight) in sketch.distinct_pieces().chain([(sketch.name, u8::MAX)]) {
            for &at in self.0.get(&key).into_iter().flatten() {
                *shared.entry(at).or_default() += usize::from(weight);
            }
        }
        let mut ranked: Vec<_> = shared.into_iter().collect();
        ranked.sort_unstable_by_key(|&(at, weight)| (Reverse(weight), at));
        ranked.into_iter().take(CANDIDATES).map(|c| c.0).collect()
    }
}

fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    bytes.hash(&mut hasher);
    hasher.finish()
}
