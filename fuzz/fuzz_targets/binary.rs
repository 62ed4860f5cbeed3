//! The input is a file, read in each encoding and by detection.
#![no_main]

use nbtkit::{Compression, ErrorKind, NbtFormat, NbtReadOptions, Reader};
use nbtkit_fuzz::{FORMATS, check_document, owned_roots, small};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for format in FORMATS {
        let options = small(NbtReadOptions::new(format));
        let mut lenient_reader = Reader::new(NbtReadOptions { lenient: true, ..options.clone() });
        let lenient = lenient_reader.read(bytes);
        match &lenient {
            Ok(document) => check_document(*document),
            Err(error) => assert!(matches!(error.kind(), ErrorKind::MalformedData | ErrorKind::LimitExceeded)),
        }
        if let Ok(strict) = Reader::new(options).read(bytes)
            && strict.validate().is_ok()
        {
            assert_eq!(owned_roots(strict), owned_roots(lenient.unwrap()));
            // Varints and compressed streams have more than one spelling.
            if format != NbtFormat::BedrockNetwork && strict.layout().compression == Compression::None {
                assert_eq!(strict.to_bytes(&strict.layout()).unwrap(), bytes);
            }
        }
    }
    if let Ok(document) = Reader::new(small(NbtReadOptions::any())).read(bytes) {
        check_document(document);
    }
});
