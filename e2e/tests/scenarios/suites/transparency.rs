//! Being watched changes nothing in what an agent sends.

use crate::agents::claude_code;
use crate::lab::{self, scenario};
use crate::likeness::assert_alike;
use crate::recording::record;

#[test]
fn claude_code_sends_the_same_requests_with_and_without_wakeline() {
    scenario(claude_code::short_script(), |lab| {
        lab::run(&mut claude_code::command(lab));
        let direct = lab.provider.model_requests();
        lab.start_afresh(claude_code::short_script());

        record(lab, &claude_code::command(lab)).audit(lab);

        assert_eq!(direct.len(), 2);
        assert_alike(&direct, &lab.provider.model_requests());
    });
}
