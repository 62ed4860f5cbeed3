//! Runs jobs on several threads, and hands their messages to one consumer in job order.
//!
//! There is no consumer thread: the worker whose job is the oldest runs the consumer. Workers that
//! get too far ahead wait, which bounds memory when output is read slowly. That waiting is why this
//! is not a work-stealing pool.

use std::cell::Cell;
use std::collections::VecDeque;
use std::mem;
use std::rc::Rc;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use crate::error::{Error, ErrorKind, Result};
use crate::memory::{self, Share};

/// How many bytes of finished jobs may wait for their turn, and as many again of running ones.
const BACKLOG: usize = 8 << 20;

/// The weight of a message that keeps a file open, so that few of them wait at once.
pub(super) const OPEN_FILE: usize = BACKLOG / 8;

/// What one kind of buffer may take on all threads together. The job whose turn it is may take more.
const SHARED_BUFFERS: usize = 96 << 20;

/// A job whose turn it is hands over its messages in steps of this size.
const STEP: usize = 128 << 10;

type Consumer<'c, M> = &'c mut (dyn FnMut(M) -> Result<()> + Send);

struct Shared<'c, M> {
    queue: Mutex<Queue<M>>,
    changed: Condvar,
    consumer: Mutex<Consumer<'c, M>>,
    threads: usize,
    turn: Arc<Turn>,
}

/// The number of the job whose turn it is, for a worker that waits for memory.
#[derive(Default)]
struct Turn {
    job: Mutex<usize>,
    changed: Condvar,
}

impl Turn {
    fn pass_to(&self, job: usize) {
        let mut current = lock(&self.job);
        *current = job.max(*current);
        self.changed.notify_all();
    }

    fn wait_for(&self, job: usize) {
        drop(self.changed.wait_while(lock(&self.job), |current| *current < job));
    }
}

struct Queue<M> {
    /// The number of the job whose turn it is.
    oldest: usize,
    /// From that job on: the messages and the weight of each that has finished.
    jobs: VecDeque<Option<(Vec<M>, usize)>>,
    backlog: usize,
    spares: Vec<Vec<M>>,
    failure: Option<Error>,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Where a job puts its messages.
pub(super) struct Outbox<'p, M> {
    pool: &'p dyn Turns<M>,
    job: usize,
    messages: Vec<M>,
    weight: usize,
    next_offer: usize,
}

impl<M> Outbox<'_, M> {
    /// `bytes` is the message's share of the heap. Fails once the run has stopped.
    #[inline]
    pub fn push(&mut self, message: M, bytes: usize) -> Result<()> {
        self.messages.push(message);
        self.weight += size_of::<M>() + bytes;
        if self.weight >= self.next_offer {
            if self.pool.offer(self.job, &mut self.messages, self.weight)? {
                self.weight = 0;
            }
            self.next_offer = self.weight + STEP;
        }
        Ok(())
    }

    /// Waits until every earlier job is done, and its messages are delivered.
    pub fn wait_for_turn(&mut self) -> Result<()> {
        self.pool.offer(self.job, &mut self.messages, usize::MAX)?;
        (self.weight, self.next_offer) = (0, STEP);
        Ok(())
    }
}

/// Hides the consumer's lifetime from an outbox.
trait Turns<M> {
    /// Delivers the messages if it is the job's turn, waiting for it if they are too heavy.
    fn offer(&self, job: usize, messages: &mut Vec<M>, weight: usize) -> Result<bool>;
}

impl<M> Turns<M> for Shared<'_, M> {
    fn offer(&self, job: usize, messages: &mut Vec<M>, weight: usize) -> Result<bool> {
        let is_heavy = weight > BACKLOG / self.threads;
        let is_turn = self.wait_while(|queue| is_heavy && queue.oldest != job)?.oldest == job;
        if is_turn { self.deliver(messages).map(|()| true) } else { Ok(false) }
    }
}

impl<M> Shared<'_, M> {
    fn wait_while(&self, blocked: impl Fn(&Queue<M>) -> bool) -> Result<MutexGuard<'_, Queue<M>>> {
        let waited = self.changed.wait_while(lock(&self.queue), |queue| queue.failure.is_none() && blocked(queue));
        let queue = waited.unwrap_or_else(PoisonError::into_inner);
        queue.failure.clone().map_or(Ok(queue), Err)
    }

    fn stop(&self, error: Error) {
        lock(&self.queue).failure.get_or_insert(error);
        self.turn.pass_to(usize::MAX);
        self.changed.notify_all();
    }

    fn deliver(&self, messages: &mut Vec<M>) -> Result<()> {
        let mut consumer = lock(&self.consumer);
        messages.drain(..).try_for_each(&mut **consumer).inspect_err(|error| self.stop(error.clone()))
    }

    /// Waits for room, and takes the next job with its number.
    fn take<J>(&self, jobs: &Mutex<impl Iterator<Item = J>>) -> Result<Option<(usize, J)>> {
        let mut jobs = lock(jobs);
        let most_jobs = (32 * self.threads).min(200);
        drop(self.wait_while(|queue| queue.jobs.len() >= most_jobs || queue.backlog > BACKLOG)?);
        Ok(jobs.next().map(|job| {
            let mut queue = lock(&self.queue);
            queue.jobs.push_back(None);
            (queue.oldest + queue.jobs.len() - 1, job)
        }))
    }

    /// Leaves a finished job's messages for their turn, or delivers them and those that waited.
    fn finish(&self, outbox: &mut Outbox<'_, M>) -> Result<()> {
        let mut queue = self.wait_while(|_| false)?;
        if queue.oldest != outbox.job {
            let messages = mem::replace(&mut outbox.messages, queue.spares.pop().unwrap_or_default());
            let place = outbox.job - queue.oldest;
            queue.jobs[place] = Some((messages, outbox.weight));
            queue.backlog += outbox.weight;
            return Ok(());
        }
        loop {
            drop(queue);
            self.deliver(&mut outbox.messages)?;
            queue = lock(&self.queue);
            queue.jobs.pop_front();
            queue.oldest += 1;
            if self.threads > 1 {
                self.turn.pass_to(queue.oldest);
                self.changed.notify_all();
            }
            let Some((messages, weight)) = queue.jobs.front_mut().and_then(Option::take) else { return Ok(()) };
            queue.backlog -= weight;
            let spare = mem::replace(&mut outbox.messages, messages);
            if spare.capacity() * size_of::<M>() <= STEP {
                queue.spares.push(spare);
            }
        }
    }
}

/// Keeps the other workers from waiting for one that has panicked.
struct StopOnPanic<'s, 'c, M>(&'s Shared<'c, M>);

impl<M> Drop for StopOnPanic<'_, '_, M> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.stop(Error::new(ErrorKind::Io, "a worker thread panicked"));
        }
    }
}

/// `new_worker` makes each thread's function. With one thread, everything runs on the caller's.
pub(super) fn run<J, M: Send, W: FnMut(J, &mut Outbox<'_, M>)>(
    threads: usize,
    jobs: impl Iterator<Item = J> + Send,
    new_worker: impl Fn() -> W + Sync,
    consumer: Consumer<'_, M>,
) -> Result<()> {
    let queue = Queue { oldest: 0, jobs: VecDeque::new(), backlog: 0, spares: Vec::new(), failure: None };
    let shared = Shared {
        queue: Mutex::new(queue),
        changed: Condvar::new(),
        consumer: Mutex::new(consumer),
        threads,
        turn: Arc::default(),
    };
    let jobs = Mutex::new(jobs.fuse());
    let work = || -> Result<()> {
        let (_guard, mut worker) = (StopOnPanic(&shared), new_worker());
        let mut outbox = Outbox { pool: &shared, job: 0, messages: Vec::new(), weight: 0, next_offer: STEP };
        let (current, is_large) = (Rc::new(Cell::new(0)), Rc::new(Cell::new(false)));
        let wait = {
            let (turn, current, is_large) = (Arc::clone(&shared.turn), Rc::clone(&current), Rc::clone(&is_large));
            move || {
                turn.wait_for(current.get());
                is_large.set(true);
            }
        };
        let share = (threads > 1).then(|| Share { bytes: SHARED_BUFFERS / threads, wait: Rc::new(wait) });
        while let Some((number, job)) = shared.take(&jobs)? {
            (outbox.job, outbox.weight, outbox.next_offer) = (number, 0, STEP);
            current.set(number);
            memory::with_share(share.clone(), || worker(job, &mut outbox));
            if is_large.take() {
                // Frees the buffers before the next job may fill its own.
                worker = new_worker();
            }
            shared.finish(&mut outbox)?;
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let (started, all_started) = std::sync::mpsc::channel::<()>();
        for _ in 1..threads {
            let started = started.clone();
            // If the system gives fewer threads, the others do the work.
            let _ = std::thread::Builder::new().stack_size(16 << 20).spawn_scoped(scope, move || {
                drop(started);
                work()
            });
        }
        // Linux may queue a new thread behind this one for milliseconds. Sleeping lets it run, and
        // waking moves this one to an idle core.
        drop(started);
        let _ = all_started.recv();
        let _ = work();
    });
    lock(&shared.queue).failure.take().map_or(Ok(()), Err)
}
