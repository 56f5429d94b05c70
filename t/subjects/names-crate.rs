// A generic function in a module that allocates 4321 bytes.
mod mesh {
    #[inline(never)]
    pub fn refine<T: Clone>(cell: T) -> Vec<T> {
        vec![cell; 4321]
    }
}

fn main() {
    std::process::exit(mesh::refine(0u8)[7].into());
}
