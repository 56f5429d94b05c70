//! Allocates in threads, catches a panic, and with an argument overflows its stack.
use std::thread;

#[inline(never)]
fn make_block() -> Vec<u8> {
    vec![1; 70000]
}

#[inline(never)]
fn descend(depth: u64) -> u64 {
    let room = [depth; 100];
    if depth == u64::MAX {
        return 0;
    }
    descend(depth + 1) + unsafe { std::ptr::read_volatile(&room[(depth % 100) as usize]) }
}

fn main() {
    if std::env::args().len() > 1 {
        println!("{}", descend(0));
    }
    let workers: Vec<_> = (0..3).map(|_| thread::spawn(make_block)).collect();
    let total: usize = workers.into_iter().map(|worker| worker.join().unwrap().len()).sum();
    println!("{} {}", total, std::panic::catch_unwind(|| panic!("caught")).is_err());
}
