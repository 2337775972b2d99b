//! The names of well-known rules.
//!
//! The definitions are those of Chris Rowett's LifeViewer, which shows LifeWiki's patterns.

/// The names and their rules. Each name is in small letters, without spaces or marks.
#[rustfmt::skip]
pub(super) const ALIASES: &[(&str, &str)] = &[
    ("life", "B3/S23"), ("conway", "B3/S23"), ("conwayslife", "B3/S23"), ("conwaysgameoflife", "B3/S23"),
    ("2x2", "B36/S125"), ("34life", "B34/S34"), ("amoeba", "B357/S1358"), ("anneal", "B4678/S35678"),
    ("antilife", "B0123478/S01234678"), ("assimilation", "B345/S4567"), ("coagulations", "B378/S235678"),
    ("coral", "B3/S45678"), ("dayandnight", "B3678/S34678"), ("daynight", "B3678/S34678"),
    ("diamoeba", "B35678/S5678"), ("dotlife", "B3/S023"), ("drighlife", "B367/S23"), ("drylife", "B37/S23"),
    ("eightlife", "B3/S238"), ("flock", "B3/S12"), ("fredkin", "B1357/S02468"), ("gems", "B3457/S4568"),
    ("geology", "B3578/S24678"), ("gnarl", "B1/S1"), ("groundedlife", "B35/S23"), ("highflock", "B36/S12"),
    ("highlife", "B36/S23"), ("holstein", "B35678/S4678"), ("honeylife", "B38/S238"),
    ("htrees", "B1/S012345678"), ("ironlife", "B36/S238"), ("landrush", "B36/S234578"),
    ("lifewithoutdeath", "B3/S012345678"), ("livefreeordie", "B2/S0"), ("longlife", "B345/S5"),
    ("lowdeath", "B368/S238"), ("lowlife", "B3/S13"), ("maze", "B3/S12345"), ("mazectric", "B3/S1234"),
    ("morley", "B368/S245"), ("move", "B368/S245"), ("pedestrianlife", "B38/S23"), ("persianrug", "B234/S"),
    ("pseudolife", "B357/S238"), ("pulsarlife", "B3/S238"), ("replicator", "B1357/S1357"), ("seeds", "B2/S"),
    ("serviettes", "B234/S"), ("snowlife", "B3/S1237"), ("stains", "B3678/S235678"), ("vote", "B5678/S45678"),
    ("walledcities", "B45678/S2345"),
    // These depend on where the neighbours are.
    ("banksi", "B3e4ejr5cinqy6-ei78/S012-e3-ajk4-akqw5-ajk6-e78"),
    ("glimmeringgarden", "B3-jknr4ity5ijk6i8/S23-a4city6c7c"), ("goatflock", "B2in3/S123a"),
    ("justfriends", "B2-a/S12"), ("leaplife", "B2n3/S23-q"), ("movostill3", "B2e3aceij5-ijr/S23-a4"),
    ("omosso", "B2k3acijr4ijqy6i7c/S2aek3ijnqr4it5n"), ("salad", "B2i34c/S2-i3"),
    ("snowflakes", "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e"), ("tdrylife", "B37/S2-i34q"),
    ("thighlife", "B36/S2-i34q"), ("tlife", "B3/S2-i34q"),
];

#[cfg(test)]
mod tests {
    use crate::Rule;

    #[test]
    fn every_name_gives_its_rule() {
        for (name, rule) in super::ALIASES {
            assert_eq!(name.to_uppercase().parse::<Rule>().unwrap(), rule.parse().unwrap());
        }
    }
}
