//! Looks at the living processes now and then.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};
use wakeline_model::Exit;

use super::Follower;
use crate::census::{Usage, usage};
use crate::sighting::{AgentId, News};

const INTERVAL: SignedDuration = SignedDuration::from_secs(1);

impl Follower {
    /// Only when no event waits, or a process could be missed whose exit is still to be read.
    pub(super) fn sample_if_due(&mut self, now: Timestamp) {
        if now.duration_since(self.sampled_at).abs() < INTERVAL {
            return;
        }
        self.sampled_at = now;
        let unread = self.hearing.overdue(now);
        self.tell_unread(unread);
        self.warn_of_missed_signs();

        let mut living: HashMap<AgentId, Vec<Usage>> = HashMap::new();
        let were_missing = std::mem::take(&mut self.missing);
        for member in self.family.members() {
            match usage(member.id.pid) {
                Some(usage) => living.entry(member.agent).or_default().push(usage),
                None => drop(self.missing.insert(member.id)),
            }
        }
        for (agent, living) in living {
            let Some(account) = self.accounts.get_mut(&agent) else { continue };
            account.note_losses(self.maps.lost(agent), now);
            if let Some(vitals) = account.sample(&living, now) {
                self.tell(agent, News::Vitals(vitals));
            }
        }
        for gone in &were_missing & &self.missing {
            self.exited(gone.pid, Exit::Unseen, None, now);
        }
    }

    fn warn_of_missed_signs(&mut self) {
        let before = std::mem::replace(&mut self.lost_of_strangers, self.maps.lost_of_strangers());
        if let lost @ 1.. = self.lost_of_strangers.saturating_sub(before) {
            self.warnings.push(format!(
                "lost {lost} of the events by which agents are found, so one may not be followed"
            ));
        }
    }

    /// Tells the last of an agent.
    pub(super) fn settle(&mut self, agent: AgentId) {
        let Some(mut account) = self.accounts.remove(&agent) else { return };
        let own = self.family.members().filter(|member| member.agent == agent);
        let living: Vec<_> = own.filter_map(|member| usage(member.id.pid)).collect();
        let now = Timestamp::now();
        account.note_losses(self.maps.lost(agent), now);
        account.sample(&living, now);
        self.maps.close_account(agent);
        self.tell(agent, News::Vitals(account.tell()));
        self.tell(agent, News::Gone);
    }
}
