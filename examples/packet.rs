//! Writes a packet with tags in it, and reads it as a server would: from a slice, and from a stream.

use std::io::BufReader;

use nbtkit::packet::{Buffers, Protocol};
use nbtkit::{Reason, nbt};
use serde::{Deserialize, Serialize};

const PROTOCOL: Protocol = Protocol::JAVA.max_size(64 << 10).max_depth(32);

#[derive(Debug, Deserialize, Serialize)]
#[serde(untagged)]
enum Chat {
    Plain(String),
    Styled { text: String, color: String },
}

fn main() -> nbtkit::Result<()> {
    let mut packet = Vec::new();
    PROTOCOL.write(&mut packet, &nbt!("Welcome"))?;
    PROTOCOL.serialize(&mut packet, &Chat::Styled { text: "Alex joined".into(), color: "yellow".into() })?;
    PROTOCOL.serialize(&mut packet, &None::<Chat>)?;
    packet.push(1);
    println!("wrote two chat components, an absent one and a flag in {} bytes", packet.len());

    let (mut input, mut buffers) = (&packet[..], Buffers::new());
    while let Some(chat) = PROTOCOL.view(&mut input, &mut buffers)? {
        println!("viewed {:?}", chat.get("text").unwrap_or(chat).to_str()?);
    }
    println!("left for the caller: {input:?}");

    let mut stream = BufReader::with_capacity(1, &packet[..]);
    while let Some(chat) = PROTOCOL.deserialize_from::<Option<Chat>>(&mut stream)? {
        println!("read a byte at a time: {chat:?}");
    }

    for mut bytes in [&packet[..4], b"\x0c\x7f\xff\xff\xff"] {
        match PROTOCOL.read(&mut bytes) {
            Ok(tag) => println!("read {tag:?}"),
            Err(error) if error.reason() == Some(Reason::NeedsMoreBytes) => println!("waiting: {error}"),
            Err(error) => println!("refused: {error}"),
        }
    }
    Ok(())
}
