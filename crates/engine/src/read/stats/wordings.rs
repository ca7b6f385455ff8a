//! Reads the system prompt and the tools' definitions that a call was sent.

use std::rc::Rc;

use anyhow::Result;
use hashlink::LruCache;
use wakeline_analyze::metrics::{Wording, WordingId};
use wakeline_decode::read_system;
use wakeline_model::{Digest, Mark, Part, Step, StepId};

use crate::agents::is_volatile_system;
use crate::read::Reader;
use crate::read::content::{definitions, neutral};

const REMEMBERED: usize = 256;

/// What has versions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Subject {
    Prompt,
    Tool,
}

pub(super) struct Wordings<'a> {
    reader: &'a Reader,
    setups: LruCache<StepId, Rc<Setup>>,
    /// One block of a prompt may be new on every call, so each is remembered apart.
    blocks: LruCache<Digest, Option<Rc<Wording>>>,
    /// By where they are stored, and the tool's name.
    ids: LruCache<(Vec<Digest>, Option<String>), Option<WordingId>>,
}

/// Each part is from the first sighting of the call that has it.
#[derive(Default)]
struct Setup {
    system: Vec<Digest>,
    system_mark: Option<Mark>,
    tools: Vec<Digest>,
}

impl<'a> Wordings<'a> {
    pub(super) fn new(reader: &'a Reader) -> Self {
        Self {
            reader,
            setups: LruCache::new(REMEMBERED),
            blocks: LruCache::new(REMEMBERED),
            ids: LruCache::new(REMEMBERED),
        }
    }

    /// A prompt that was not kept is known by its mark.
    pub(super) fn of_prompt(&mut self, call: &Step) -> Result<Option<(WordingId, Vec<Digest>)>> {
        let setup = self.setup(call)?;
        let id = self.id(&setup.system, None)?.or(setup.system_mark.map(WordingId::from));
        Ok(id.map(|id| (id, setup.system.clone())))
    }

    pub(super) fn of_tool(
        &mut self,
        call: &Step,
        tool: &str,
    ) -> Result<Option<(WordingId, Vec<Digest>)>> {
        let setup = self.setup(call)?;
        Ok(self.id(&setup.tools, Some(tool))?.map(|id| (id, setup.tools.clone())))
    }

    /// That tool's definition, or else the prompt. `None` if it is not there, or was not kept.
    pub(super) fn read(
        &mut self,
        pieces: &[Digest],
        tool: Option<&str>,
    ) -> Result<Option<Wording>> {
        if let Some(name) = tool {
            let tools = definitions(&self.reader.contents().documents(pieces)?).unwrap_or_default();
            return Ok(tools.iter().find(|tool| tool.name == name).map(Wording::of_tool));
        }
        let mut prompt = Wording::default();
        for piece in pieces {
            let Some(block) = self.block(*piece)? else { return Ok(None) };
            prompt.extend(&block);
        }
        Ok((!pieces.is_empty()).then_some(prompt))
    }

    fn id(&mut self, pieces: &[Digest], tool: Option<&str>) -> Result<Option<WordingId>> {
        let key = (pieces.to_vec(), tool.map(str::to_owned));
        if let Some(id) = self.ids.get(&key) {
            return Ok(*id);
        }
        let id = self.read(pieces, tool)?.map(|wording| wording.id());
        self.ids.insert(key, id);
        Ok(id)
    }

    fn block(&mut self, piece: Digest) -> Result<Option<Rc<Wording>>> {
        if let Some(block) = self.blocks.get(&piece) {
            return Ok(block.clone());
        }
        let parts = neutral(&self.reader.contents().document(piece)?, read_system).parts;
        let block = (!parts.contains(&Part::withheld())).then(|| {
            let texts = parts.iter().filter_map(Part::as_text).filter(|it| !is_volatile_system(it));
            let mut block = Wording::default();
            texts.for_each(|text| block.extend(&Wording::of_text(text)));
            Rc::new(block)
        });
        self.blocks.insert(piece, block.clone());
        Ok(block)
    }

    fn setup(&mut self, call: &Step) -> Result<Rc<Setup>> {
        if let Some(setup) = self.setups.get(&call.id) {
            return Ok(Rc::clone(setup));
        }
        let mut setup = Setup::default();
        for seen in self.reader.sightings(call.observations())? {
            let Some(call) = seen.model_call() else { continue };
            let Some(context) = &call.context else { continue };
            if setup.system.is_empty() && !context.system.is_empty() {
                (setup.system, setup.system_mark) = (context.system.clone(), call.lineage.system);
            }
            if setup.tools.is_empty() {
                setup.tools.clone_from(&context.tools);
            }
        }
        let setup = Rc::new(setup);
        self.setups.insert(call.id.clone(), Rc::clone(&setup));
        Ok(setup)
    }
}
