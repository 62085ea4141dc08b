//! The playground's examples, for the tests.

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../static/examples");

pub fn read(file: &str) -> String {
    std::fs::read_to_string(format!("{FOLDER}/{file}")).expect("the example exists")
}

pub fn names() -> Vec<String> {
    let files = std::fs::read_dir(FOLDER).expect("the folder exists");
    let name =
        |file: std::fs::DirEntry| Some(file.file_name().to_str()?.strip_suffix(".mesa.asm")?.to_owned());
    let mut names: Vec<_> = files.flatten().filter_map(name).collect();
    names.sort();
    assert!(names.len() >= 10);
    names
}
